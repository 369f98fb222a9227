// SPDX-License-Identifier: Apache-2.0
package io.couchflow.it;

import static io.couchflow.it.CrashSite.SINK;
import static io.couchflow.it.CrashSite.SOURCE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.couchflow.testkit.ConnectWorker;
import io.couchflow.testkit.Database;
import io.couchflow.testkit.Fault;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.IsolationLevel;

/**
 * Freezes a worker whose source task holds an old revision that it has yet to send, and thaws it once the task's next
 * owner has sent a newer one.
 */
final class FrozenWorker {
    private static final Duration BROKER_FREEZE = Duration.ofMillis(1500);

    private final CrashSite site;
    private final String id;

    FrozenWorker(CrashSite site) {
        this.site = site;
        this.id = site.newId();
    }

    void strike(int choice) {
        site.awaitFlow();
        // Nothing fences Debezium's sink, so it must hold no records at the freeze.
        site.change(SINK, "stop", null);
        site.patiently("the sink to stop").until(() -> site.states(SINK).equals(List.of("STOPPED")));
        site.awaitRunning(SOURCE);
        ConnectWorker frozen = site.workerOfSourceTask(choice);
        writeAndAwait(1);

        // A producer has one request in flight, so later records wait in the worker for as long as the broker is
        // silent.
        site.kafka.freeze();
        try {
            site.burst();
            write(2);
            await().during(BROKER_FREEZE).until(() -> true);
            site.freeze(frozen);
        } finally {
            site.kafka.thaw();
        }
        long before = frozen.rebalances();
        writeAndAwait(3);

        // A task that got to read the newer revision would send that as well, and hide the fault.
        site.toCouch.always(request -> true, Fault.reply(503, "{}", Map.of()));
        frozen.thaw();
        site.patiently("the thawed worker to stop its tasks").until(() -> frozen.rebalances() > before);
        for (Database db : site.databases) {
            assertThat(lastSent(db)).as("%s in the topic of %s", id, db.name()).contains(field(3));
        }
        site.toCouch.clear();
        site.change(SINK, "resume", null);
    }

    private void write(int state) {
        site.databases.forEach(db -> site.insist(() -> db.put("{\"_id\":\"" + id + "\"," + field(state) + "}")));
    }

    private void writeAndAwait(int state) {
        write(state);
        site.patiently("state " + state + " of " + id)
                .until(() -> site.databases.stream().allMatch(db -> lastSent(db).contains(field(state))));
    }

    private static String field(int state) {
        return "\"state\":\"s" + state + "\"";
    }

    private String lastSent(Database db) {
        return Topics.read(site.kafka, "couch_" + db.name(), IsolationLevel.READ_COMMITTED).stream()
                .filter(record -> record.key().equals(id))
                .map(ConsumerRecord::value)
                .map(String::valueOf)
                .reduce("", (earlier, later) -> later);
    }
}
