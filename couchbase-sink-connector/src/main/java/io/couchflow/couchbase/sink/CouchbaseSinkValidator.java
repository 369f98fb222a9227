// SPDX-License-Identifier: Apache-2.0
package io.couchflow.couchbase.sink;

import com.google.common.collect.Sets;
import io.couchflow.couchbase.connection.Connection;
import io.couchflow.couchbase.connection.ConnectionException;
import io.couchflow.couchbase.connection.ConnectionSettings;
import io.couchflow.couchbase.connection.Keyspace;
import io.couchflow.sink.TopicSettingsValidator;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.common.config.ConfigException;

/** Finds what is wrong with settings that each look right alone, and names the one at fault. */
final class CouchbaseSinkValidator {
    private final CouchbaseSinkSettings settings;
    private final Map<String, String> problems = new LinkedHashMap<>();

    CouchbaseSinkValidator(CouchbaseSinkSettings settings) {
        this.settings = settings;
    }

    /** The problems by setting, without connecting. */
    Map<String, String> offline() {
        settings.connection().check(problems::put);
        Set<String> perTopic =
                Sets.union(CouchbaseTopicSettings.define(new ConfigDef()).names(), Set.of(ConnectionSettings.BUCKET));
        problems.putAll(new TopicSettingsValidator(
                        settings,
                        perTopic,
                        (config, found) -> CouchbaseTopicSettings.of(config).check(found))
                .problems());
        return problems;
    }

    /** Goes on to reach every collection that is known in advance. */
    Map<String, String> online() {
        if (offline().isEmpty()) {
            Set<Keyspace> reached = new HashSet<>();
            Connection.check(
                    settings.connection(),
                    problems::put,
                    connection -> settings.configuredTopics().forEach(topic -> reach(connection, topic, reached)));
        }
        return problems;
    }

    private void reach(Connection connection, String topic, Set<Keyspace> reached) {
        CouchbaseTopicSettings target = CouchbaseTopicSettings.of(settings.forTopic(topic));
        String collection = settings.nameOf(CouchbaseTopicSettings.COLLECTION, topic);
        boolean known = !topic.isEmpty() || !target.destinationNamesTopic();
        try {
            Keyspace keyspace = known ? target.destination(topic) : Keyspace.of(target.bucket(), "");
            if (reached.add(keyspace)) {
                connection.reach(keyspace, settings.nameOf(ConnectionSettings.BUCKET, topic), collection);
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
}
