// SPDX-License-Identifier: Apache-2.0
package io.couchflow.testkit;

import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** The settings of a distributed worker that is a cluster of its own. */
final class WorkerSettings {
    private WorkerSettings() {}

    static Map<String, String> of(Kafka kafka, String url, Path pluginPath, Map<String, String> overrides) {
        String group = overrides.getOrDefault("group.id", UniqueNames.unique("connect-"));
        Map<String, String> settings = new HashMap<>();
        settings.put("bootstrap.servers", kafka.bootstrapServers());
        settings.put("group.id", group);
        settings.put("listeners", url);
        settings.put("plugin.path", pluginPath.toString());
        settings.put("plugin.discovery", "service_load");
        settings.put("key.converter", "org.apache.kafka.connect.json.JsonConverter");
        settings.put("value.converter", "org.apache.kafka.connect.json.JsonConverter");
        settings.put("offset.flush.interval.ms", "1000");
        for (String store : List.of("config", "offset", "status")) {
            settings.put(store + ".storage.topic", group + "-" + store);
            settings.put(store + ".storage.replication.factor", "1");
        }
        settings.put("offset.storage.partitions", "1");
        settings.put("status.storage.partitions", "1");
        // After a kill, the worker's group and each sink's group wait this long for the dead member.
        for (String client : List.of("", "consumer.")) {
            settings.put(client + "session.timeout.ms", "4000");
            settings.put(client + "heartbeat.interval.ms", "500");
        }
        settings.put("scheduled.rebalance.max.delay.ms", "0");
        settings.putAll(overrides);
        return settings;
    }
}
