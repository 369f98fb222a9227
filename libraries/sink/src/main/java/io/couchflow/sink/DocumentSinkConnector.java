// SPDX-License-Identifier: Apache-2.0
package io.couchflow.sink;

import io.couchflow.plugin.Release;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.config.Config;
import org.apache.kafka.common.config.ConfigValue;
import org.apache.kafka.connect.sink.SinkConnector;

/** A sink whose tasks all take its settings, and whose validation connects. */
public abstract class DocumentSinkConnector extends SinkConnector {
    private Map<String, String> properties = Map.of();

    /** Connects, and returns the problems by setting. Each value has passed its own validator. */
    protected abstract Map<String, String> problems(Map<String, String> connectorConfig);

    @Override
    public String version() {
        return Release.VERSION;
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
            problems(connectorConfig)
                    .forEach((name, problem) ->
                            values.computeIfAbsent(name, ConfigValue::new).addErrorMessage(problem));
        }
        return new Config(List.copyOf(values.values()));
    }
}
