// SPDX-License-Identifier: Apache-2.0
package io.couchflow.couchbase.sink;

import io.couchflow.plugin.Release;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.config.Config;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.common.config.ConfigValue;
import org.apache.kafka.connect.connector.Task;
import org.apache.kafka.connect.sink.SinkConnector;

/** Writes records to Couchbase, in order, with their flags and expiry. */
public final class CouchbaseSinkConnector extends SinkConnector {
    private Map<String, String> properties = Map.of();

    @Override
    public String version() {
        return Release.VERSION;
    }

    @Override
    public ConfigDef config() {
        return SinkSettings.definition();
    }

    @Override
    public Class<? extends Task> taskClass() {
        return CouchbaseSinkTask.class;
    }

    @Override
    public void start(Map<String, String> connectorConfig) {
        properties = new HashMap<>(connectorConfig);
    }

    @Override
    public List<Map<String, String>> taskConfigs(int maxTasks) {
        return Collections.nCopies(maxTasks, properties);
    }

    @Override
    public void stop() {}

    @Override
    public Config validate(Map<String, String> connectorConfig) {
        Map<String, ConfigValue> values = new LinkedHashMap<>();
        super.validate(connectorConfig).configValues().forEach(value -> values.put(value.name(), value));
        if (values.values().stream().allMatch(value -> value.errorMessages().isEmpty())) {
            // A setting for a single topic is not in the definition.
            new SinkValidator(new SinkSettings(connectorConfig))
                    .online()
                    .forEach((name, problem) ->
                            values.computeIfAbsent(name, ConfigValue::new).addErrorMessage(problem));
        }
        return new Config(List.copyOf(values.values()));
    }
}
