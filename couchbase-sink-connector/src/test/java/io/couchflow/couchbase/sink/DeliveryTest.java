// SPDX-License-Identifier: Apache-2.0
package io.couchflow.couchbase.sink;

import static io.couchflow.couchbase.sink.Records.record;
import static io.couchflow.testkit.SinkTaskDriver.ORDERS;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.couchbase.mock.memcached.protocol.CommandCode;
import com.couchbase.mock.memcached.protocol.ErrorCode;
import io.couchflow.plugin.RecordHeaders;
import io.couchflow.testkit.MockCouchbase;
import java.util.List;
import org.apache.kafka.connect.errors.ConnectException;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The task and the real SDK against Couchbase's mock. */
class DeliveryTest {
    private static final String REPORTER = "errors.tolerance=all";

    @AutoClose
    private final MockCouchbase mock = MockCouchbase.start();

    private Sink sink;

    @AfterEach
    void stop() {
        sink.close();
    }

    @Test
    void insertRefusesAnotherBodyButTakesItsOwnReplay() {
        start("write.mode=Insert", REPORTER);
        sink.write("a", "1", "a", "1", "a", "2", "b", "1", "b", null, "b", "3");

        assertThat(List.of(body("a"), body("b"))).containsExactly("1", "3");
        assertThat(sink.reported).containsOnlyKeys(2L);
        assertThat(sink.reported.get(2L)).hasMessageContaining("Another body has that id");
    }

    @Test
    void replaceRefusesAMissingDocument() {
        start();
        sink.write("a", "1");
        sink.close();
        start("write.mode=replace", "ttl=1h", REPORTER);
        sink.write("a", "2", "b", "2", "c", null);

        assertThat(body("a")).isEqualTo("2");
        assertThat(mock.item("a").getExpiryTime()).isPositive();
        assertThat(mock.item("b")).isNull();
        assertThat(sink.reported).containsOnlyKeys(1L);
    }

    @Test
    void whenTheLastOfCollapsedWritesIsRefusedTheOneBeforeItIsStored() {
        start(REPORTER);
        mock.fail(CommandCode.SET, ErrorCode.E2BIG, 1);
        sink.write("a", "1", "a", "2", "a", "3");

        assertThat(body("a")).isEqualTo("2");
        assertThat(sink.reported).containsOnlyKeys(2L);
    }

    @Test
    void aThawedTaskDoesNotUndoWhatItsPartitionsNextOwnerWrote() {
        start();
        sink.write("a", "2");
        sink.openAndFreeze();
        sink.put("a", "1", "deleted since", "1");
        assertThat(sink.committed()).isEqualTo(1);

        sink.task.close(sink.assignment());
        sink.task.open(sink.assignment());
        sink.write("b", "1");
        assertThat(List.of(body("a"), body("b"))).containsExactly("2", "1");
        assertThat(mock.items()).hasSize(2);
    }

    @Test
    void anOutagePausesTheConsumerAndHoldsTheOffsetBack() {
        start("buffer.bytes=2000");
        sink.write("a", "1");
        mock.fail(CommandCode.SET, ErrorCode.ENOMEM, -1);
        sink.put("b", "1", "c", "1", "a", null);
        sink.pollUntil(() -> mock.item("a") == null);

        assertThat(sink.paused).isTrue();
        assertThat(sink.committed()).isEqualTo(1);

        mock.fail(CommandCode.SET, ErrorCode.SUCCESS, 0);
        sink.pollUntil(() -> !sink.paused && sink.committed() == 4);
        assertThat(mock.items()).hasSize(2);
    }

    @ParameterizedTest
    @CsvSource({
        "SET,     upsert,  BUCKET_RESIDENT_RATIO_TOO_LOW",
        "ADD,     insert,  BUCKET_DATA_SIZE_TOO_BIG",
        "SET,     upsert,  BUCKET_DISK_SPACE_TOO_LOW"
    })
    void aWriteWaitsForAGuardrailToLift(CommandCode command, String mode, String guardrail) {
        ErrorCode status = mock.defineStatus(guardrail, "item-only", "system-constraint", "no-retry");
        start("write.mode=" + mode, "retry.limit=3", REPORTER);
        mock.fail(command, status, 3);
        sink.write("a", "1");
        assertThat(body("a")).isEqualTo("1");

        mock.fail(command, status, -1);
        assertThatThrownBy(() -> sink.write("b", "1")).hasMessageContainingAll("within retry.limit", guardrail);
        assertThat(sink.reported).isEmpty();
    }

    @ParameterizedTest
    @CsvSource({"ETMPFAIL", "ENOMEM"})
    void aReleasedPartitionsWritesAreNotSentAgain(ErrorCode error) {
        start("couchbase.timeout=60s", "write.mode=insert");
        sink.write("warm", "1");
        mock.fail(CommandCode.ADD, error, -1);
        sink.put("a", "stale");
        assertThat(sink.committed()).isEqualTo(1);

        sink.task.close(List.of(ORDERS));
        mock.fail(CommandCode.ADD, ErrorCode.SUCCESS, 0);
        sink.write("a", "fresh");

        assertThat(body("a")).isEqualTo("fresh");
    }

    @ParameterizedTest
    @CsvSource({
        "ENOMEM, retry.limit=2, within retry.limit",
        "ENOMEM, retry.timeout=50ms, within retry.timeout",
        "EACCESS, retry.limit=-1, ACCESS",
        "SUCCESS, ttl=keep, preserving expiry",
        "SUCCESS, couchbase.durability=Majority, urability"
    })
    void whatIsNotTheRecordsFaultStopsTheTaskAndKeepsTheOffset(ErrorCode error, String setting, String cause) {
        start(setting, REPORTER);
        mock.fail(CommandCode.SET, error, -1);

        assertThatThrownBy(() -> sink.write("a", "1"))
                .isInstanceOf(ConnectException.class)
                .hasMessageContaining(cause);
        assertThat(sink.reported).isEmpty();
        assertThat(sink.committed()).isZero();
    }

    @Test
    void withoutAReporterTheFirstRefusalStopsTheTask() {
        start("write.mode=replace");
        assertThatThrownBy(() -> sink.write("a", "1"))
                .hasMessageContainingAll("offset 0 of orders-0", "does not exist");
        assertThat(sink.committed()).isZero();
    }

    @Test
    void theAllowanceStopsTheTaskOnceItIsPassed() {
        start(REPORTER, "failure.allowance=20%");
        sink.put(null, "no key");
        sink.write("a", "1", "b", "1", "c", "1", "d", "1");
        sink.put();

        sink.write(null, "no key");
        assertThatThrownBy(() -> sink.put()).hasMessageContaining("2 of 6 records");
    }

    @Test
    void aHeartbeatIsNotADocument() {
        start();
        sink.task.put(List.of(record("shop", "{}", RecordHeaders.HEARTBEAT, "true")));
        sink.write("a", "1");
        assertThat(mock.items()).hasSize(1);
    }

    private void start(String... settings) {
        sink = new Sink(mock.settings(), settings);
    }

    private String body(String id) {
        return new String(mock.item(id).getValue(), UTF_8);
    }
}
