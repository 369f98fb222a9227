// SPDX-License-Identifier: Apache-2.0
package io.couchflow.it;

import static org.assertj.core.api.Assertions.assertThat;

import com.couchbase.mock.memcached.protocol.CommandCode;
import com.couchbase.mock.memcached.protocol.ErrorCode;
import io.couchflow.testkit.MockCouchbase;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The bucket must end as the topic's last record of each key, whatever fails on the way. */
class CouchbaseDeliveryIT {
    @AutoClose
    private final MockCouchbase mock = MockCouchbase.start();

    private final Random random = new Random(7);

    @RegisterExtension
    final Deployment deployment = new Deployment();

    @Test
    void theLastWriteWinsUnderTemporaryFailures() {
        try (CouchbaseTopic topic = new CouchbaseTopic(deployment, mock, 2)) {
            deployment.worker.awaitRunning(deployment.deploy(topic.sink("couchbase-sink")));
            for (ErrorCode error : List.of(ErrorCode.ETMPFAIL, ErrorCode.ENOMEM, ErrorCode.EBUSY, ErrorCode.LOCKED)) {
                mock.fail(CommandCode.SET, error, 150);
                topic.sendChanges(random, 2000, 100);

                topic.awaitCommitted();
                assertThat(topic.documents()).isEqualTo(Topics.latest(topic.name));
            }
        }
    }

    @Test
    void aRebalanceDuringAnOutageLosesNothing() {
        try (CouchbaseTopic topic = new CouchbaseTopic(deployment, mock, 4)) {
            Map<String, String> config = topic.sink("couchbase-sink", "tasks.max", "1", "buffer.bytes", "100000");
            deployment.deploy(config);
            beginOutage(topic);

            // A second connector in the same group takes partitions from the first, which keeps running.
            deployment.deploy(config);
            deployment.eventually(() -> assertThat(topic.owners()).isEqualTo(2));
            endOutage(topic);
        }
    }

    @Test
    void aKilledWorkerLosesNothing() {
        try (CouchbaseTopic topic = new CouchbaseTopic(deployment, mock, 2)) {
            deployment.deploy(topic.sink("couchbase-sink"));
            beginOutage(topic);

            deployment.worker.kill();
            deployment.worker.restart();

            endOutage(topic);
        }
    }

    /** Returns once the sink has committed past a delete, while the writes behind it keep failing. */
    private void beginOutage(CouchbaseTopic topic) {
        topic.sendChanges(random, 2000, 1000);
        topic.awaitCommitted();
        mock.fail(CommandCode.SET, ErrorCode.ETMPFAIL, -1);
        long before = topic.committed();
        topic.send("absent", null);
        topic.sendChanges(random, 2000, 1000);
        deployment.eventually(() -> assertThat(topic.committed()).isGreaterThan(before));
        assertThat(topic.committed()).isLessThan(before + 100);
    }

    private void endOutage(CouchbaseTopic topic) {
        mock.fail(CommandCode.SET, ErrorCode.SUCCESS, 0);
        topic.sendChanges(random, 200, 1000);
        topic.awaitCommitted();
        assertThat(topic.documents()).isEqualTo(Topics.latest(topic.name));
    }
}
