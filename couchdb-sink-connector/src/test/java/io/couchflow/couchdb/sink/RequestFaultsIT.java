// SPDX-License-Identifier: Apache-2.0
package io.couchflow.couchdb.sink;

import static io.couchflow.couchdb.sink.DrivenSink.json;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.collect.ObjectArrays;
import io.couchflow.testkit.CouchDb;
import io.couchflow.testkit.Database;
import io.couchflow.testkit.Fault;
import io.couchflow.testkit.FaultProxy;
import io.couchflow.testkit.SinkTaskDriver;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A real server, behind a proxy that breaks requests. */
class RequestFaultsIT {
    private static final Predicate<String> WRITES =
            Pattern.compile("_bulk_docs").asPredicate();

    private final CouchDb couch = CouchDb.shared();
    private final Database db = couch.createDatabase();

    @AutoClose
    private DrivenSink sink;

    @AutoClose
    private final FaultProxy proxy = FaultProxy.start(couch.url());

    @Test
    void overloadAndLostAnswersAreRetriedWithoutASecondRevision() {
        proxy.inject(WRITES, Fault.reply(429, "{}", Map.of("Retry-After", "0")));
        proxy.inject(WRITES, Fault.reply(503, "", Map.of()));
        proxy.inject(
                WRITES,
                Fault.reply(201, json("[{'id':'a','error':'insufficient_storage','reason':'full'}]"), Map.of()));
        proxy.inject(WRITES, Fault.cut(5));
        proxy.inject(request -> request.contains("_bulk_get"), Fault.junk());
        start();
        sink.write("a", "{}");

        assertThat(sink.rev("a")).startsWith("1-");
        assertThat(sink.reported).isEmpty();
        assertThat(DrivenSink.metric("write-retries-total")).isEqualTo(5);
    }

    @Test
    void aThawedTaskDoesNotUndoWhatItsPartitionsNextOwnerWrote() {
        start();
        sink.openAndFreeze();
        db.put(json("{'_id':'a','state':'new'}"));
        sink.put("a", "{'state':'old'}", "deleted since", "{}");
        assertThat(sink.committed()).isZero();

        sink.task.close(sink.assignment());
        sink.task.open(sink.assignment());
        sink.write("b", "{}");
        assertThat(sink.documents()).isEqualTo(Map.of("a", "{'state':'new'}", "b", "{}"));
    }

    @Test
    void a202IsNoAcknowledgement() {
        proxy.inject(WRITES, Fault.reply(202, json("[{'ok':true,'id':'a','rev':'1-a'}]"), Map.of()));
        start();
        sink.write("a", "{}");
        assertThat(sink.documents()).containsOnlyKeys("a");
    }

    @Test
    void noOffsetPassesAWriteThatIsNotAcknowledged() {
        start("buffer.bytes=1");
        sink.write("a", "{}");
        proxy.always(WRITES, Fault.reply(500, "{}", Map.of()));
        sink.put("b", "{}", "absent", null);
        assertThat(sink.committed()).isEqualTo(1);
        assertThat(sink.paused).isTrue();

        proxy.clear();
        sink.write();
        assertThat(sink.documents()).containsOnlyKeys("a", "b");
    }

    @Test
    void aRevokedPartitionsWritesAreDropped() {
        proxy.always(WRITES, Fault.reply(503, "{}", Map.of()));
        start();
        sink.put("a", "{}");
        sink.pollUntil(() -> proxy.requests().stream().anyMatch(WRITES));
        sink.task.close(List.of(SinkTaskDriver.ORDERS));
        proxy.clear();
        sink.write("b", "{}");

        assertThat(DrivenSink.metric("writes-in-flight")).isZero();
        assertThat(sink.documents()).containsOnlyKeys("b");
    }

    @ParameterizedTest
    @CsvSource({"503, retry.limit", "400, 400", "403, proxy"})
    void whatIsNoRecordsFaultStopsTheTask(int status, String words) {
        proxy.always(WRITES, Fault.reply(status, "", Map.of()));
        start("retry.limit=2");
        assertThatThrownBy(() -> sink.write("a", "{}")).hasMessageContainingAll("\"a\"", words);
        assertThat(sink.reported).isEmpty();
    }

    @Test
    void aReadThatTheServerDoesNotUnderstandMakesNoDeadLetter() {
        proxy.always(
                request -> request.contains("_bulk_get"), Fault.reply(400, json("{'error':'bad_request'}"), Map.of()));
        start();
        assertThatThrownBy(() -> sink.write("a", null)).hasMessageContaining("_bulk_get answered 400");
        assertThat(sink.reported).isEmpty();
    }

    @Test
    void batchesAreBoundedInBytesAndSplitAfterA413() {
        proxy.inject(WRITES, Fault.reply(413, "<html>", Map.of()));
        start("batch.bytes=2500", "max.in.flight.requests=3");
        sink.write(IntStream.range(0, 40)
                .boxed()
                .flatMap(i -> Stream.of(i, "{'t':'" + "x".repeat(1000) + "'}"))
                .toArray());

        assertThat(sink.documents()).hasSize(40);
        assertThat(proxy.requests()).filteredOn(WRITES).hasSizeGreaterThan(20);
        assertThat(proxy.requests())
                .as("new documents need no read")
                .filteredOn(request -> request.contains("_bulk_get"))
                .hasSizeLessThanOrEqualTo(2);
        assertThat(proxy.peakConcurrency()).isLessThanOrEqualTo(3);
    }

    /** A public database takes an expired cookie for a stranger, whom its validation function refuses. */
    @Test
    void anExpiredSessionMakesNoDeadLetter() {
        db.put(
                json(
                        "{'_id':'_design/rules','validate_doc_update':'function(a, b, user) { if (!user.name) throw({unauthorized: 1}); }'}"));
        couch.request("PUT", db.path() + "/_security", "{}");
        start();
        sink.write("a", "{}");
        // A new salt ends the user's sessions.
        couch.putAdmin(couch.username(), couch.password());
        sink.write("b", "{}");

        assertThat(sink.reasons()).isEmpty();
        assertThat(sink.documents()).containsOnlyKeys("a", "b");
    }

    private void start(String... settings) {
        sink = new DrivenSink(couch, db, ObjectArrays.concat("couchdb.url=" + proxy.url(), settings));
    }
}
