// SPDX-License-Identifier: Apache-2.0
package io.couchflow.sink;

import static java.util.Objects.requireNonNullElse;

import com.google.common.base.Splitter;
import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Sets;
import io.couchflow.settings.Durations;
import io.couchflow.settings.Validators;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.kafka.common.config.AbstractConfig;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.common.config.ConfigDef.Importance;
import org.apache.kafka.connect.sink.SinkConnector;

/** The settings of delivery, which every sink has, and the settings that are given for a single topic. */
public abstract class SinkSettings {
    static final String BUFFER_BYTES = "buffer.bytes";
    static final String RETRY_LIMIT = "retry.limit";
    static final String RETRY_TIMEOUT = "retry.timeout";
    static final String ALLOWANCE = "failure.allowance";

    private static final Pattern FOR_TOPIC = Pattern.compile("(.+?)\\s*\\[\\s*(.+?)\\s*]");
    private static final Pattern SHARE = Pattern.compile("(\\d*\\.?\\d+)\\s*(%?)");

    protected final AbstractConfig config;

    final ConfigDef definition;
    private final Map<String, String> properties;

    protected SinkSettings(ConfigDef definition, Map<String, String> properties) {
        this.definition = definition;
        this.properties = properties;
        this.config = new AbstractConfig(definition, properties, false);
    }

    protected static ConfigDef defineDelivery(ConfigDef def) {
        return def.define(
                        BUFFER_BYTES,
                        ConfigDef.Type.LONG,
                        16L << 20,
                        Validators.atLeast(1),
                        Importance.LOW,
                        "About how much memory a task's unacknowledged records may take before it stops polling.")
                .define(
                        RETRY_LIMIT,
                        ConfigDef.Type.INT,
                        -1,
                        Validators.atLeast(-1),
                        Importance.LOW,
                        "How often a write is tried again after a transient error, or -1 for no limit.")
                .define(
                        RETRY_TIMEOUT,
                        ConfigDef.Type.STRING,
                        "1h",
                        Durations.validator(),
                        Importance.MEDIUM,
                        "For how long a write is tried again. Past this or the limit, the task stops.")
                .define(
                        ALLOWANCE,
                        ConfigDef.Type.STRING,
                        "",
                        Validators.parsedBy(SinkSettings::parseShare),
                        Importance.LOW,
                        "The share of records that may be reported as bad before the task stops, such as `0.2` or `20%`.");
    }

    public long bufferBytes() {
        return config.getLong(BUFFER_BYTES);
    }

    long retryLimit() {
        int limit = config.getInt(RETRY_LIMIT);
        return limit < 0 ? Long.MAX_VALUE : limit;
    }

    public Duration retryTimeout() {
        return Durations.parse(config.getString(RETRY_TIMEOUT));
    }

    double allowance() {
        return config.getString(ALLOWANCE).isEmpty() ? 1 : parseShare(config.getString(ALLOWANCE));
    }

    /** The topics that the connector reads. Empty if a pattern chooses them. */
    protected Set<String> topics() {
        String topics = requireNonNullElse(properties.get(SinkConnector.TOPICS_CONFIG), "");
        return ImmutableSet.copyOf(
                Splitter.on(',').trimResults().omitEmptyStrings().split(topics));
    }

    /** The topics that have settings of their own, with those settings by their plain names. */
    Map<String, Map<String, String>> overrides() {
        Map<String, Map<String, String>> overrides = new TreeMap<>();
        properties.forEach((name, value) -> {
            Matcher parts = FOR_TOPIC.matcher(name);
            if (parts.matches() && !name.startsWith("transforms.")) {
                overrides
                        .computeIfAbsent(parts.group(2), topic -> new HashMap<>())
                        .put(parts.group(1), value);
            }
        });
        return overrides;
    }

    /** The connector's settings with one topic's own on top. */
    Map<String, String> with(Map<String, String> overrides) {
        Map<String, String> merged = new HashMap<>(properties);
        merged.putAll(overrides);
        return merged;
    }

    /** The config that holds for a topic. An empty name stands for those without settings of their own. */
    public AbstractConfig forTopic(String topic) {
        return new AbstractConfig(definition, with(overrides().getOrDefault(topic, Map.of())), false);
    }

    /** The topics that have settings of their own, and an empty name for all others. */
    public Set<String> configuredTopics() {
        return Sets.union(Set.of(""), overrides().keySet());
    }

    /** A setting's name as the user gave it for a topic. */
    public String nameOf(String setting, String topic) {
        return overrides().getOrDefault(topic, Map.of()).containsKey(setting) ? setting + "[" + topic + "]" : setting;
    }

    private static double parseShare(String text) {
        Matcher parts = SHARE.matcher(text);
        double share = parts.matches()
                ? new BigDecimal(parts.group(1))
                        .movePointLeft(parts.group(2).isEmpty() ? 0 : 2)
                        .doubleValue()
                : -1;
        if (share < 0 || share > 1) {
            throw new IllegalArgumentException("Give a share from 0 to 1, or a percentage with its sign, such as 20%.");
        }
        return share;
    }
}
