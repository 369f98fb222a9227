// SPDX-License-Identifier: Apache-2.0
package io.couchflow.it;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.couchbase.mock.memcached.protocol.CommandCode;
import com.couchbase.mock.memcached.protocol.ErrorCode;
import io.couchflow.testkit.CouchDb;
import io.couchflow.testkit.Database;
import io.couchflow.testkit.MockCouchbase;
import java.time.Instant;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The packaged sink on a real worker, against Couchbase's mock, starting from the payloads in {@code config/}. */
class CouchbaseSinkIT {
    private static final int JSON = 0x02000000;
    private static final int BINARY = 0x03000000;
    private static final int TEXT = 0x04000000;
    private static final long DAY = 86_400;

    @AutoClose
    private final MockCouchbase mock = MockCouchbase.start();

    @RegisterExtension
    final Deployment deployment = new Deployment();

    @AutoClose
    private final CouchbaseTopic topic = new CouchbaseTopic(deployment, mock, 1);

    private final long start = Instant.now().getEpochSecond();

    @Test
    void documentsKeepTheirBytesAndGetTheirFlags() {
        topic.send("gone", "{}");
        topic.send("json", "{\"n\": 1.10, \"é\":9007199254740993}");
        topic.send("binary", new byte[] {0, -1});
        topic.send("text", "hello", "flags", "text");
        topic.send("custom", "{}", "flags", "0xdeadbeef");
        deployment.deploy(topic.sink("couchbase-sink", "document.flags.header", "flags"));
        deployment.eventually(() -> assertThat(mock.items()).hasSize(5));
        topic.send("gone", null);

        topic.awaitCommitted();
        assertThat(mock.item("gone")).isNull();
        assertStored("json", "{\"n\": 1.10, \"é\":9007199254740993}", JSON);
        assertStored("text", "hello", TEXT);
        assertStored("custom", "{}", 0xdeadbeef);
        assertThat(mock.item("binary").getValue()).containsExactly(0, -1);
        assertThat(mock.item("binary").getFlags()).isEqualTo(BINARY);
        assertThat(expiry("json")).isZero();
    }

    @Test
    void expiryIsRightOnBothSidesOfThirtyDaysAndPast2038() {
        Map<String, Long> lives =
                Map.of("2591999", 30 * DAY - 1, "30d", 30 * DAY, "2592001", 30 * DAY + 1, "1ms", 1L, "400d", 400 * DAY);
        lives.keySet().forEach(life -> topic.send(life, "{}", "ttl", life));
        topic.send("usual", "{}");
        topic.send("field", "{\"life\":\"2100-01-01T00:00:00Z\"}");
        topic.send("never", "{}", "ttl", "none");
        deployment.deploy(topic.sink("couchbase-sink", "ttl", "1h", "ttl.header", "ttl", "ttl.field", "life"));

        topic.awaitCommitted();
        long end = Instant.now().getEpochSecond();
        lives.forEach((id, life) -> assertThat(expiry(id) - life).as(id).isBetween(start, end));
        assertThat(expiry("usual") - 3600).isBetween(start, end);
        // The mock reads a date past 2038 as a negative number of seconds, and so adds its clock to what it was sent.
        assertThat(Integer.toUnsignedLong((int) (expiry("field") - 4_102_444_800L)))
                .isBetween(start, end);
        assertThat(expiry("never")).isZero();
    }

    @Test
    void lifeCountsFromTheRecordsTimestamp() {
        long timestamp = topic.send("a", "{}").timestamp();
        deployment.deploy(topic.sink("couchbase-sink", "ttl", "2d", "ttl.origin.timestamp", "true"));

        topic.awaitCommitted();
        assertThat(expiry("a")).isEqualTo(timestamp / 1000 + 2 * DAY);
    }

    @Test
    void envelopesLiveFromTheirOriginAndExpiredOnesDelete() {
        String body = "{\"n\":1.10,\"header\":{\"time\":%d}}";
        String envelope = "{\"key\":%s,\"data\":{\"data\":" + body + ",\"flags\":33554432}}";
        for (String key : List.of("7", "\"old\"", "\"gone\"")) {
            topic.send(null, envelope.formatted(key, start * 1000));
        }
        topic.send(
                null,
                "{\"key\":\"text\",\"header\":{\"time\":\"%s\"},\"data\":{\"data\":\"hé\",\"flags\":67108864}}"
                        .formatted(Instant.ofEpochSecond(start)));
        deployment.deploy(topic.sink("couchbase-envelope-sink"));
        deployment.eventually(() -> assertThat(mock.items()).hasSize(4));
        topic.send(null, envelope.formatted("\"old\"", -2 * DAY * 1000));
        topic.send("gone", null);

        topic.awaitCommitted();
        assertThat(mock.items()).hasSize(2);
        assertStored("7", body.formatted(start * 1000), JSON);
        assertStored("text", "hé", TEXT);
        assertThat(expiry("7")).isEqualTo(start + 2 * DAY);
        assertThat(expiry("text")).isEqualTo(start + 2 * DAY);
    }

    @Test
    void envelopesComeAsPlainAvroAndAsStructs() {
        topic.send(null, HexFormat.of().parseHex("026b00046869" + "80808040"));
        deployment.deploy(topic.sink("couchbase-envelope-sink", "ttl", "none", "ttl.origin.field", ""));
        try (CouchbaseTopic structs = new CouchbaseTopic(deployment, mock, 1)) {
            structs.send(null, """
                    {"schema": {"type": "struct", "fields": [{"field": "key", "type": "int64"}, {"field": "data",
                      "type": "struct", "fields": [{"field": "data", "type": "bytes"}, {"field": "flags", "type": "int32"}]}]},
                     "payload": {"key": 8, "data": {"data": "e30=", "flags": 5}}}""");
            deployment.deploy(structs.sink(
                    "couchbase-envelope-sink",
                    "ttl",
                    "none",
                    "ttl.origin.field",
                    "",
                    "value.converter",
                    "org.apache.kafka.connect.json.JsonConverter"));
        }

        deployment.eventually(() -> assertThat(mock.items()).hasSize(2));
        assertStored("k", "hi", TEXT);
        assertStored("8", "{}", 5);
    }

    @Test
    void badRecordsReachTheDeadLetterTopicWithTheirCause() {
        String good = "{\"t\":" + start * 1000 + "}";
        topic.send(null, good);
        topic.send(new byte[] {-1}, good);
        topic.send("k".repeat(251), good);
        topic.send("bad origin", "{\"t\":\"soon\"}");
        topic.send("refused", good);
        // Every attempt is refused, since a timeout or a rebalance may cause a second one.
        mock.fail(CommandCode.SET, ErrorCode.E2BIG, Integer.MAX_VALUE);
        deployment.deploy(topic.sink("couchbase-sink", "ttl", "1d", "ttl.origin.field", "t"));
        topic.awaitCommitted();
        mock.fail(CommandCode.SET, ErrorCode.SUCCESS, 0);
        topic.send("good", good);

        topic.awaitCommitted();
        assertThat(Topics.read(topic.deadLetters))
                .extracting(record -> Topics.header(record, "__connect.errors.exception.message"))
                .satisfiesExactly(
                        cause -> assertThat(cause).contains("${key} is missing"),
                        cause -> assertThat(cause).contains("${key} is not text"),
                        cause -> assertThat(cause).contains("251 bytes"),
                        cause -> assertThat(cause).contains("bad origin", "ttl.origin.field"),
                        cause -> assertThat(cause).contains("refused", "too large"));
        assertThat(topic.documents()).containsOnlyKeys("good");
    }

    @Test
    void withoutAReporterTheFirstBadRecordStopsTheTask() {
        topic.send(null, "{}");
        String name = deployment.deploy(topic.sink("couchdb-to-couchbase-sink"));

        assertThat(deployment.worker.awaitFailure(name)).contains("offset 0", "${key} is missing");
        assertThat(deployment.worker.log()).doesNotContain(mock.password());
    }

    @Test
    void aWorkerReportsAProblemOnATopicsOwnSetting() {
        assertThatThrownBy(() -> deployment.deploy(topic.sink("couchbase-sink", "couchbase.bucket[orders]", "other")))
                .hasMessageContainingAll("400", "The bucket other does not exist");
    }

    @Test
    void couchDbIsMirroredWithAttachmentsAndWithoutIdAndRev() {
        Database db = CouchDb.shared().createDatabase();
        db.put("{\"_id\":\"ann\",\"type\":\"user\"}");
        db.put("{\"_id\":\"bob\",\"_attachments\":{\"photo\":{\"data\":\"AAH/\"}}}");
        Map<String, String> source = Project.config("couchdb-to-couchbase-source");
        source.putAll(deployment.catalog(""));
        deployment.couchDbSource(db).forEach(source::replace);
        deployment.deploy(source);
        deployment.deploy(topic.sink("couchdb-to-couchbase-sink", "topics", deployment.prefix + db.name()));
        deployment.eventually(() -> assertThat(mock.items()).hasSize(2));
        assertThat(topic.documents().get("bob")).contains("\"data\":\"AAH/\"").doesNotContain("stub");

        db.delete("bob");
        deployment.eventually(() -> assertThat(topic.documents()).isEqualTo(Map.of("ann", "{\"type\":\"user\"}")));
    }

    private void assertStored(String id, String body, int flags) {
        assertThat(mock.item(id).getValue()).asString(UTF_8).isEqualTo(body);
        assertThat(mock.item(id).getFlags()).isEqualTo(flags);
    }

    private long expiry(String id) {
        return mock.item(id).getExpiryTime();
    }
}
