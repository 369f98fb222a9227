// SPDX-License-Identifier: Apache-2.0
package io.couchflow.tables.catalog;

import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.DescribeClusterOptions;

/**
 * Where a cluster keeps its catalog.
 *
 * @param client the settings of the Kafka clients, secrets included
 */
public record CatalogTopic(String name, Map<String, Object> client) {
    public static final String DEFAULT_NAME = "couchflow-catalog";

    /** Connects, and creates the topic if it is missing. */
    public Catalog open() {
        return open(CatalogRetry.NONE);
    }

    /** The same, with a retry for this and every later call to the brokers. */
    public Catalog open(CatalogRetry retry) {
        CatalogLog log = retry.run(() -> CatalogException.translating(
                this, () -> new KafkaCatalogLog(this, retry, true, CatalogTopicSetup.prepare(this, true))));
        return new Catalog(log, TableNames.CLUSTER);
    }

    /** Needs only the right to read the topic, which must exist. The catalog refuses to claim anything. */
    public Catalog openReadOnly() {
        return new Catalog(KafkaCatalogLog.openExisting(this, false), TableNames.CLUSTER);
    }

    /** Needs only the rights to read and write the topic, which must exist. */
    public Catalog openExisting() {
        return new Catalog(KafkaCatalogLog.openExisting(this, true), TableNames.CLUSTER);
    }

    /** Throws a {@link CatalogException} unless the brokers answer within ten seconds. */
    public void checkBrokers() {
        CatalogException.translating(this, () -> {
            Admin admin = Admin.create(client);
            try {
                return admin.describeCluster(new DescribeClusterOptions().timeoutMs(10_000))
                        .nodes()
                        .get();
            } finally {
                admin.close(Duration.ZERO);
            }
        });
    }

    /** The settings of a consumer that reads assigned partitions to their end, and fails where records are missing. */
    public Map<String, Object> readerSettings() {
        Map<String, Object> settings = new HashMap<>(client);
        settings.put("auto.offset.reset", "none");
        settings.put("enable.auto.commit", "false");
        settings.put("allow.auto.create.topics", "false");
        // A fetch that waits for data would hold up the next question for the end offset.
        settings.put("fetch.max.wait.ms", "0");
        return settings;
    }

    @Override
    public String toString() {
        return name;
    }
}
