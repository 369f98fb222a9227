// SPDX-License-Identifier: Apache-2.0
package io.couchflow.couchdb.sink;

import com.google.common.collect.Sets;
import io.couchflow.couchdb.connection.CouchDbConnectionSettings;
import io.couchflow.settings.Validators;
import io.couchflow.sink.SinkSettings;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.common.config.ConfigDef.Importance;

/** All of the sink's settings. */
final class CouchDbSinkSettings extends SinkSettings {
    static final String BATCH_SIZE = "batch.size";
    static final String BATCH_BYTES = "batch.bytes";
    static final String MAX_REQUESTS = "max.in.flight.requests";

    CouchDbSinkSettings(Map<String, String> properties) {
        super(definition(), properties);
    }

    static ConfigDef definition() {
        ConfigDef def = CouchDbTopicSettings.define(CouchDbConnectionSettings.definition())
                .define(
                        BATCH_SIZE,
                        ConfigDef.Type.INT,
                        1000,
                        new Validators.Range(1, 100_000),
                        Importance.LOW,
                        "The most documents in one request.")
                .define(
                        BATCH_BYTES,
                        ConfigDef.Type.INT,
                        1 << 20,
                        Validators.atLeast(1),
                        Importance.LOW,
                        "The most bytes of documents in one request. A larger document goes alone.")
                .define(
                        MAX_REQUESTS,
                        ConfigDef.Type.INT,
                        4,
                        new Validators.Range(1, 256),
                        Importance.LOW,
                        "How many requests a task makes at once.");
        return defineDelivery(def);
    }

    CouchDbConnectionSettings connection() {
        return new CouchDbConnectionSettings(
                config, knownDatabases().keySet().stream().findFirst(), retryTimeout());
    }

    /** The databases that the settings alone name, each with a topic that goes there. */
    Map<String, String> knownDatabases() {
        Map<String, String> databases = new LinkedHashMap<>();
        for (String topic : Sets.union(configuredTopics(), mayRenameTopics() ? Set.of() : topics())) {
            CouchDbTopicSettings own = CouchDbTopicSettings.of(forTopic(topic));
            boolean unused = topic.isEmpty() && !mayRenameTopics() && !topics().isEmpty();
            if (!unused && !own.recordsChooseDatabase() && !(topic.isEmpty() && own.destinationNamesTopic())) {
                databases.putIfAbsent(own.destination(topic), topic);
            }
        }
        return databases;
    }

    int batchSize() {
        return config.getInt(BATCH_SIZE);
    }

    int batchBytes() {
        return config.getInt(BATCH_BYTES);
    }

    int maxRequests() {
        return config.getInt(MAX_REQUESTS);
    }

    private boolean mayRenameTopics() {
        return !config.originalsWithPrefix("transforms.").isEmpty();
    }
}
