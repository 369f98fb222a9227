// SPDX-License-Identifier: Apache-2.0
package io.couchflow.couchbase.source;

import com.google.common.base.Splitter;
import io.couchflow.couchbase.connection.ConnectionSettings;
import io.couchflow.couchbase.connection.Keyspace;
import io.couchflow.feed.FeedSettings;
import io.couchflow.settings.Durations;
import io.couchflow.settings.Validators;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.BiConsumer;
import org.apache.kafka.common.config.AbstractConfig;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.common.config.ConfigDef.Importance;

/** The settings of the query feed. */
final class QuerySettings {
    static final String COLLECTIONS = "couchbase.collections";
    static final String RESCANS = "query.rescans";
    static final String POLL_INTERVAL = "query.poll.interval";
    static final String CONCURRENCY = "query.concurrency";

    private final AbstractConfig config;

    QuerySettings(AbstractConfig config) {
        this.config = config;
    }

    static ConfigDef define(ConfigDef def) {
        return ConnectionSettings.define(def)
                .define(
                        COLLECTIONS,
                        ConfigDef.Type.LIST,
                        "",
                        Importance.HIGH,
                        "The bucket's collections to follow, with commas between, as `scope.collection`. Empty for the default collection.")
                .define(
                        RESCANS,
                        ConfigDef.Type.STRING,
                        "5s,1m,1h",
                        Validators.required(QuerySettings::delays),
                        Importance.MEDIUM,
                        "After how long the index is read again for late writes. One later than the longest may be missed.")
                .define(
                        POLL_INTERVAL,
                        ConfigDef.Type.STRING,
                        "1s",
                        Durations.validator(),
                        Importance.LOW,
                        "The time between queries once the feed has caught up.")
                .define(
                        CONCURRENCY,
                        ConfigDef.Type.INT,
                        64,
                        new Validators.Range(1, 1024),
                        Importance.LOW,
                        "How many documents of a collection are fetched at once; fewer after large ones.");
    }

    /** Reports settings that are wrong in a way that their definition cannot tell. */
    void check(BiConsumer<String, String> problems) {
        connection().check(problems);
        if (!new FeedSettings(config).names(GatewaySettings.CHANNELS).isEmpty()) {
            problems.accept(
                    GatewaySettings.CHANNELS,
                    "The query feed reads every document. " + GatewaySettings.CHANNELS + " needs feed=rest.");
        }
        if (!new FeedSettings(config).names(GatewaySettings.KEYSPACES).isEmpty()) {
            problems.accept(
                    GatewaySettings.KEYSPACES,
                    "The query feed takes " + COLLECTIONS + " in place of " + GatewaySettings.KEYSPACES + ".");
        }
        if (pollInterval().toMillis() < 10) {
            problems.accept(POLL_INTERVAL, POLL_INTERVAL + " must be at least 10ms.");
        }
        try {
            if (!connection().bucket().isEmpty()) {
                keyspaces();
            }
        } catch (IllegalArgumentException e) {
            problems.accept(COLLECTIONS, COLLECTIONS + ": " + e.getMessage());
        }
    }

    ConnectionSettings connection() {
        return new ConnectionSettings(config);
    }

    /** By the names that their topics and offsets have, sorted. The default collection has the bucket's name. */
    Map<String, Keyspace> keyspaces() {
        String bucket = connection().bucket();
        List<String> collections = new FeedSettings(config).names(COLLECTIONS);
        Map<String, Keyspace> keyspaces = new TreeMap<>();
        for (String collection : collections.isEmpty() ? List.of("") : collections) {
            Keyspace keyspace = Keyspace.of(bucket, collection);
            keyspaces.put(keyspace.isDefault() ? bucket : keyspace.toString(), keyspace);
        }
        return keyspaces;
    }

    List<Duration> rescans() {
        return delays(config.getString(RESCANS));
    }

    Duration pollInterval() {
        return Durations.parse(config.getString(POLL_INTERVAL));
    }

    Duration passInterval() {
        return new GatewaySettings(config).passInterval();
    }

    int concurrency() {
        return config.getInt(CONCURRENCY);
    }

    private static List<Duration> delays(String text) {
        List<Duration> delays = Splitter.on(',')
                .trimResults()
                .omitEmptyStrings()
                .splitToStream(text)
                .map(Durations::parse)
                .distinct()
                .sorted()
                .toList();
        if (delays.isEmpty()) {
            throw new IllegalArgumentException("Give one duration or more, such as 5s,1m,1h.");
        }
        return delays;
    }
}
