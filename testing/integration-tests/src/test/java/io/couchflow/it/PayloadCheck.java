// SPDX-License-Identifier: Apache-2.0
package io.couchflow.it;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Splitter;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.apache.kafka.clients.admin.AdminClientConfig;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.common.config.ConfigDef.ConfigKey;
import org.apache.kafka.common.config.ConfigException;
import org.apache.kafka.connect.runtime.SinkConnectorConfig;
import org.apache.kafka.connect.runtime.SourceConnectorConfig;
import org.apache.kafka.connect.runtime.TopicCreationConfig;
import org.apache.kafka.storage.internals.log.LogConfig;

/**
 * Holds a connector's settings against the definitions of all that read them. It only parses: a connector's
 * {@code validate()} and a definition's recommenders may connect.
 */
final class PayloadCheck {
    final List<String> problems = new ArrayList<>();
    /** The classes that are not at hand, whose own settings went unchecked. */
    final List<String> absent = new ArrayList<>();

    private final Map<String, String> config;
    private final Map<String, String> unclaimed;
    private final Definitions definitions;

    PayloadCheck(Map<String, String> config, Definitions definitions) {
        this.config = config;
        this.unclaimed = new TreeMap<>(config);
        this.definitions = definitions;
        for (String part : List.of("key", "value", "header")) {
            converter(part + ".converter");
        }
        for (String kind : List.of("transforms", "predicates")) {
            list(kind).forEach(alias -> stage(kind + "." + alias + "."));
        }
        if (config.containsKey("topics") || config.containsKey("topics.regex")) {
            given("", SinkConnectorConfig.configDef());
            given("consumer.override.", ConsumerConfig.configDef());
        } else {
            given("", SourceConnectorConfig.configDef());
            given("producer.override.", ProducerConfig.configDef());
            topicCreation();
        }
        plugin("", config.get("connector.class"));
        unclaimed.keySet().forEach(key -> problems.add(key + " is unknown"));
    }

    private void converter(String key) {
        String type = unclaimed.remove(key);
        if (type != null) {
            plugin(key + ".", type);
        }
    }

    private void stage(String prefix) {
        String predicate = unclaimed.remove(prefix + "predicate");
        if (predicate != null && !list("predicates").contains(predicate)) {
            problems.add(prefix + "predicate is not among the predicates");
        }
        unclaimed.remove(prefix + "negate");
        plugin(prefix, requireNonNull(unclaimed.remove(prefix + "type"), prefix + "type"));
    }

    private void topicCreation() {
        given("topic.creation.default.", TopicCreationConfig.defaultGroupConfigDef());
        given("topic.creation.default.", LogConfig.configDefCopy());
        unclaimed.remove("topic.creation.groups");
        for (String group : list("topic.creation.groups")) {
            given("topic.creation." + group + ".", TopicCreationConfig.configDef(group, (short) -1, -1));
            given("topic.creation." + group + ".", LogConfig.configDefCopy());
        }
    }

    private void plugin(String prefix, String type) {
        Optional<ConfigDef> found = definitions.of(type);
        if (found.isEmpty()) {
            absent.add(type);
            unclaimed.keySet().removeIf(key -> key.startsWith(prefix) && !(prefix.isEmpty() && isConnects(key)));
            return;
        }
        given(prefix, found.get());
        found.get().configKeys().values().stream()
                // The worker tells a converter its type.
                .filter(key -> !key.hasDefault()
                        && !key.name.equals("converter.type")
                        && !config.containsKey(prefix + key.name))
                .forEach(key -> problems.add(prefix + key.name + " is missing"));
        if (found.get().names().contains("catalog.topic")) {
            given(prefix + "catalog.", AdminClientConfig.configDef());
        }
    }

    private static boolean isConnects(String key) {
        return key.matches("(transforms|predicates|errors|topic\\.creation|\\w+\\.(override|converter))\\..*");
    }

    /** Checks the values of those settings that are given. */
    private void given(String prefix, ConfigDef definition) {
        for (ConfigKey key : definition.configKeys().values()) {
            String name = prefix + key.name;
            // A converter's class may not be at hand, and has been claimed.
            if (config.containsKey(name) && !name.endsWith(".converter")) {
                unclaimed.remove(name);
                try {
                    Object value = ConfigDef.parseType(name, config.get(name), key.type);
                    if (key.validator != null) {
                        key.validator.ensureValid(name, value);
                    }
                } catch (ConfigException e) {
                    problems.add(e.getMessage());
                }
            }
        }
    }

    private List<String> list(String key) {
        return Splitter.on(',').trimResults().omitEmptyStrings().splitToList(config.getOrDefault(key, ""));
    }
}
