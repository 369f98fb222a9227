// SPDX-License-Identifier: Apache-2.0
package io.couchflow.sink;

import io.couchflow.json.Json;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.regex.Pattern;
import org.apache.kafka.common.config.AbstractConfig;
import org.apache.kafka.common.config.ConfigValue;

/**
 * Checks each topic's settings, without connecting.
 *
 * @param allowed the settings that can be given for a single topic
 * @param combinations reports settings that are wrong together in one topic's config
 */
public record TopicSettingsValidator(
        SinkSettings settings,
        Set<String> allowed,
        BiConsumer<AbstractConfig, BiConsumer<String, String>> combinations) {
    private static final Pattern TOPIC = Pattern.compile("[\\w.-]+");

    /** By the settings' names as the user gave them. */
    public Map<String, String> problems() {
        Map<String, String> problems = new LinkedHashMap<>();
        for (String topic : settings.configuredTopics()) {
            check(topic).forEach((name, problem) -> problems.putIfAbsent(settings.nameOf(name, topic), problem));
        }
        return problems;
    }

    private Map<String, String> check(String topic) {
        Map<String, String> problems = new LinkedHashMap<>();
        Map<String, String> own = settings.overrides().getOrDefault(topic, Map.of());
        for (String name : own.keySet()) {
            if (!allowed.contains(name)) {
                problems.put(name, Json.quote(name) + " cannot be set for a single topic.");
            } else if (!TOPIC.matcher(topic).matches()) {
                problems.put(name, "Give the name of one topic in the brackets, with no quotes or pattern.");
            } else if (!settings.topics().contains(topic)
                    && settings.topics().stream().anyMatch(topic::equalsIgnoreCase)) {
                problems.put(name, Json.quote(topic) + " has another letter case in topics.");
            }
        }
        for (ConfigValue value : settings.definition.validate(settings.with(own))) {
            value.errorMessages().forEach(message -> problems.putIfAbsent(value.name(), message));
        }
        if (problems.isEmpty()) {
            combinations.accept(settings.forTopic(topic), problems::put);
        }
        return problems;
    }
}
