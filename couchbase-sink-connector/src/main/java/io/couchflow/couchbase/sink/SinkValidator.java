// SPDX-License-Identifier: Apache-2.0
package io.couchflow.couchbase.sink;

import io.couchflow.couchbase.connection.Connection;
import io.couchflow.couchbase.connection.ConnectionException;
import io.couchflow.couchbase.connection.ConnectionSettings;
import io.couchflow.couchbase.connection.Keyspace;
import io.couchflow.json.Json;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.common.config.ConfigException;
import org.apache.kafka.common.config.ConfigValue;

/** Finds what is wrong with settings that each look right alone, and names the one at fault. */
final class SinkValidator {
    private static final Pattern TOPIC = Pattern.compile("[\\w.-]+");

    private final SinkSettings settings;
    private final Map<String, String> problems = new LinkedHashMap<>();
    /** Each topic's own settings, and none under the empty name, for all other topics. */
    private final Map<String, Map<String, String>> topics;

    SinkValidator(SinkSettings settings) {
        this.settings = settings;
        this.topics = settings.overrides();
        topics.put("", Map.of());
    }

    /** The problems by setting, without connecting. */
    Map<String, String> offline() {
        settings.connection().check(problems::put);
        topics.forEach(this::checkTopic);
        return problems;
    }

    /** Goes on to reach every collection that is known in advance. */
    Map<String, String> online() {
        if (offline().isEmpty()) {
            Set<Keyspace> reached = new HashSet<>();
            Connection.check(
                    settings.connection(),
                    problems::put,
                    connection -> topics.keySet().forEach(topic -> reach(connection, topic, reached)));
        }
        return problems;
    }

    private void checkTopic(String topic, Map<String, String> own) {
        int before = problems.size();
        Set<String> allowed = TopicSettings.define(new ConfigDef()).names();
        for (String name : own.keySet()) {
            if (!allowed.contains(name) && !name.equals(ConnectionSettings.BUCKET)) {
                problems.put(nameOf(name, topic), Json.quote(name) + " cannot be set for a single topic.");
            } else if (!TOPIC.matcher(topic).matches()) {
                problems.put(
                        nameOf(name, topic), "Give the name of one topic in the brackets, with no quotes or pattern.");
            } else if (!settings.topics().contains(topic)
                    && settings.topics().stream().anyMatch(topic::equalsIgnoreCase)) {
                problems.put(nameOf(name, topic), Json.quote(topic) + " has another letter case in topics.");
            }
        }
        for (ConfigValue value : SinkSettings.definition().validate(settings.with(own))) {
            value.errorMessages().forEach(message -> problems.putIfAbsent(nameOf(value.name(), topic), message));
        }
        if (problems.size() == before) {
            settings.topic(own).check((name, message) -> problems.put(nameOf(name, topic), message));
        }
    }

    private void reach(Connection connection, String topic, Set<Keyspace> reached) {
        TopicSettings target = settings.topic(topics.getOrDefault(topic, Map.of()));
        String collection = nameOf(TopicSettings.COLLECTION, topic);
        boolean known = !topic.isEmpty() || !target.collectionNamesTopic();
        try {
            Keyspace keyspace = known ? target.keyspace(topic) : Keyspace.of(target.bucket(), "");
            if (reached.add(keyspace)) {
                connection.reach(keyspace, nameOf(ConnectionSettings.BUCKET, topic), collection);
            }
        } catch (ConfigException e) {
            problems.put(collection, String.valueOf(e.getMessage()));
        } catch (ConnectionException e) {
            // The default collection stood in for unknown ones, and may have been dropped.
            if (known || !e.setting().equals(collection)) {
                throw e;
            }
        }
    }

    private String nameOf(String setting, String topic) {
        return topics.getOrDefault(topic, Map.of()).containsKey(setting) ? setting + "[" + topic + "]" : setting;
    }
}
