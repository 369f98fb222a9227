// SPDX-License-Identifier: Apache-2.0
package io.couchflow.couchbase.sink;

import static java.util.Objects.requireNonNullElse;

import com.couchbase.client.core.msg.kv.DurabilityLevel;
import com.google.common.base.Splitter;
import com.google.common.collect.ImmutableSet;
import io.couchflow.couchbase.connection.ConnectionSettings;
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

/** All of the sink's settings. */
final class SinkSettings {
    static final String MODE = "write.mode";
    static final String DURABILITY = "couchbase.durability";
    static final String MAX_IN_FLIGHT = "max.in.flight";
    static final String BUFFER_BYTES = "buffer.bytes";
    static final String RETRY_LIMIT = "retry.limit";
    static final String RETRY_TIMEOUT = "retry.timeout";
    static final String ALLOWANCE = "failure.allowance";

    private static final Pattern FOR_TOPIC = Pattern.compile("(.+?)\\s*\\[\\s*(.+?)\\s*]");
    private static final Pattern SHARE = Pattern.compile("(\\d*\\.?\\d+)\\s*(%?)");

    enum Mode {
        UPSERT,
        INSERT,
        REPLACE
    }

    private final Map<String, String> properties;
    private final AbstractConfig config;

    SinkSettings(Map<String, String> properties) {
        this.properties = properties;
        this.config = new AbstractConfig(definition(), properties, false);
    }

    static ConfigDef definition() {
        return TopicSettings.define(ConnectionSettings.define(new ConfigDef()))
                .define(
                        MODE,
                        ConfigDef.Type.STRING,
                        "upsert",
                        EnumSettings.validator(Mode.class),
                        Importance.MEDIUM,
                        "`upsert`, `insert` to refuse an id that exists, or `replace` to refuse one that does not.")
                .define(
                        DURABILITY,
                        ConfigDef.Type.STRING,
                        "none",
                        EnumSettings.validator(DurabilityLevel.class),
                        Importance.MEDIUM,
                        "`none`, `majority`, `majority_and_persist_to_active` or `persist_to_majority`.")
                .define(
                        MAX_IN_FLIGHT,
                        ConfigDef.Type.INT,
                        1024,
                        Validators.atLeast(1),
                        Importance.LOW,
                        "How many documents a task writes at once.")
                .define(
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

    ConnectionSettings connection() {
        return new ConnectionSettings(config);
    }

    Mode mode() {
        return EnumSettings.parse(Mode.class, config.getString(MODE));
    }

    DurabilityLevel durability() {
        return EnumSettings.parse(DurabilityLevel.class, config.getString(DURABILITY));
    }

    int maxInFlight() {
        return config.getInt(MAX_IN_FLIGHT);
    }

    long bufferBytes() {
        return config.getLong(BUFFER_BYTES);
    }

    long retryLimit() {
        int limit = config.getInt(RETRY_LIMIT);
        return limit < 0 ? Long.MAX_VALUE : limit;
    }

    Duration retryTimeout() {
        return Durations.parse(config.getString(RETRY_TIMEOUT));
    }

    double allowance() {
        return config.getString(ALLOWANCE).isEmpty() ? 1 : parseShare(config.getString(ALLOWANCE));
    }

    /** The topics that the connector reads. Empty if a pattern chooses them. */
    Set<String> topics() {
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

    TopicSettings topic(Map<String, String> overrides) {
        return TopicSettings.of(new AbstractConfig(definition(), with(overrides), false));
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
