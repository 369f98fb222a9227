// SPDX-License-Identifier: Apache-2.0
package io.couchflow.feed;

import static java.util.Objects.requireNonNullElse;

import io.couchflow.settings.Durations;
import io.couchflow.settings.Validators;
import io.couchflow.tables.TableSettings;
import io.couchflow.tables.catalog.TableNames;
import java.time.Duration;
import java.util.List;
import java.util.regex.Pattern;
import org.apache.kafka.common.config.AbstractConfig;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.common.config.ConfigDef.Importance;

/** The settings that all sources share. */
public final class FeedSettings {
    public static final String TOPIC_PREFIX = "topic.prefix";
    public static final String SHARED_TOPIC = TableSettings.SHARED_TOPIC;
    public static final String BATCH_SIZE = "batch.size";
    public static final String CONNECTIONS = "connections";
    public static final String RETRY_TIMEOUT = "retry.timeout";
    public static final String HEARTBEAT_INTERVAL = "heartbeat.interval";
    public static final String MAX_RECORD_BYTES = "max.record.bytes";

    public static final String DEFAULT_HEARTBEAT_INTERVAL = "10s";
    public static final String RECONCILE_TOPICS = "reconcile.topics";
    public static final String PRODUCER_MAX_REQUEST = "producer.override.max.request.size";
    private static final int PRODUCER_DEFAULT_MAX_REQUEST = 1 << 20;

    private final AbstractConfig config;

    /** The config's definition must include {@link #define}. */
    public FeedSettings(AbstractConfig config) {
        this.config = config;
    }

    public static ConfigDef define(ConfigDef def) {
        ConfigDef.Validator topicName = Validators.parsedBy(text -> {
            if (!text.matches("[a-zA-Z0-9._-]{1,200}")) {
                throw new IllegalArgumentException(
                        "Use up to 200 ASCII letters, digits, dots, hyphens and underscores.");
            }
        });
        return TableSettings.defineRouting(def)
                .define(
                        TOPIC_PREFIX,
                        ConfigDef.Type.STRING,
                        "",
                        topicName,
                        Importance.HIGH,
                        "What stands in front of each topic's name.")
                .define(
                        SHARED_TOPIC,
                        ConfigDef.Type.STRING,
                        "",
                        topicName,
                        Importance.MEDIUM,
                        "One topic for all databases, behind the prefix. Keys are then `<database>:<id>`.")
                .define(
                        TableSettings.DELETES,
                        ConfigDef.Type.STRING,
                        "tombstone",
                        ConfigDef.CaseInsensitiveValidString.in("tombstone", "keep"),
                        Importance.LOW,
                        "A delete is a `tombstone`. For sinks that `keep` deleted rows, it is a document with only `_id` and `_deleted`.")
                .define(
                        BATCH_SIZE,
                        ConfigDef.Type.INT,
                        10_000,
                        new Validators.Range(1, 100_000),
                        Importance.LOW,
                        "The most changes in a page. Pages of large documents hold fewer.")
                .define(
                        CONNECTIONS,
                        ConfigDef.Type.INT,
                        8,
                        new Validators.Range(1, 256),
                        Importance.LOW,
                        "How many databases a task reads at once. With fewer databases than this, each has a long poll.")
                .define(
                        RETRY_TIMEOUT,
                        ConfigDef.Type.STRING,
                        "",
                        Validators.parsedBy(Durations::parse),
                        Importance.LOW,
                        "How long a server may fail before the task does, such as `30m`. Empty for no limit.")
                .define(
                        HEARTBEAT_INTERVAL,
                        ConfigDef.Type.STRING,
                        DEFAULT_HEARTBEAT_INTERVAL,
                        Durations.validator(),
                        Importance.LOW,
                        "The least time between heartbeats, which store a position that moved without output.")
                .define(
                        RECONCILE_TOPICS,
                        ConfigDef.Type.STRING,
                        "",
                        Validators.parsedBy(Pattern::compile),
                        Importance.LOW,
                        "A regular expression for the topics that a task reads to find what its copy holds, if a transform renames them.")
                .define(
                        MAX_RECORD_BYTES,
                        ConfigDef.Type.INT,
                        0,
                        Validators.atLeast(0),
                        Importance.LOW,
                        "The producer's limit on a record, if the worker's settings raise it. 0 takes `"
                                + PRODUCER_MAX_REQUEST + "`, or else Kafka's 1 MiB.");
    }

    /** The names in a list setting. They are sorted, so that all tasks agree on their assignments. */
    public List<String> names(String setting) {
        return requireNonNullElse(config.getList(setting), List.<String>of()).stream()
                .filter(name -> !name.isEmpty())
                .distinct()
                .sorted()
                .toList();
    }

    public int batchSize() {
        return config.getInt(BATCH_SIZE);
    }

    public int connections() {
        return config.getInt(CONNECTIONS);
    }

    public Duration retryTimeout() {
        String timeout = config.getString(RETRY_TIMEOUT);
        return timeout.isEmpty() ? ReaderSettings.FOR_EVER : Durations.parse(timeout);
    }

    public Duration heartbeatInterval() {
        return Durations.parse(config.getString(HEARTBEAT_INTERVAL));
    }

    public String reconcileTopics() {
        return config.getString(RECONCILE_TOPICS);
    }

    public boolean sharesTopic() {
        return !config.getString(SHARED_TOPIC).isEmpty();
    }

    public String topic(String database) {
        return TableNames.topic(
                config.getString(TOPIC_PREFIX), sharesTopic() ? config.getString(SHARED_TOPIC) : database);
    }

    public int maxRecordBytes() {
        int stated = config.getInt(MAX_RECORD_BYTES);
        Object producer = config.originals().getOrDefault(PRODUCER_MAX_REQUEST, PRODUCER_DEFAULT_MAX_REQUEST);
        return stated > 0 ? stated : (Integer) ConfigDef.parseType(PRODUCER_MAX_REQUEST, producer, ConfigDef.Type.INT);
    }

    public AbstractConfig config() {
        return config;
    }
}
