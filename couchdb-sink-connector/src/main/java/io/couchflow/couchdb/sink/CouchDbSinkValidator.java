// SPDX-License-Identifier: Apache-2.0
package io.couchflow.couchdb.sink;

import com.google.common.collect.Iterables;
import io.couchflow.couchdb.connection.CouchDbConnection;
import io.couchflow.couchdb.connection.CouchDbConnectionSettings;
import io.couchflow.couchdb.connection.CouchDbServerCheck;
import io.couchflow.errors.ServerException;
import io.couchflow.http.ConnectionValidator;
import io.couchflow.http.HttpReply;
import io.couchflow.sink.TopicSettingsValidator;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import org.apache.kafka.common.config.ConfigDef;
import org.slf4j.LoggerFactory;

/** Finds what is wrong with settings that each look right alone, and names the one at fault. */
final class CouchDbSinkValidator {
    /** Of a long list, the rest are checked when their first record comes. */
    private static final int MAX_DATABASES = 20;

    private final CouchDbSinkSettings settings;
    private final Map<String, String> problems = new LinkedHashMap<>();

    CouchDbSinkValidator(CouchDbSinkSettings settings) {
        this.settings = settings;
    }

    /** The problems by setting, without connecting. */
    Map<String, String> offline() {
        Set<String> perTopic = CouchDbTopicSettings.define(new ConfigDef()).names();
        problems.putAll(new TopicSettingsValidator(settings, perTopic, (config, found) -> {}).problems());
        if (problems.isEmpty()) {
            settings.connection().check(problems::put);
            settings.knownDatabases()
                    .forEach((database, topic) -> CouchDbConnectionSettings.problemWithName(database)
                            .ifPresent(problem -> problems.put(
                                    settings.nameOf(CouchDbTopicSettings.DATABASE, topic),
                                    problem + CouchDbRecordReader.adviceOnTopic(topic))));
        }
        return problems;
    }

    /** Goes on to log in, and to look at every database that is known in advance. */
    Map<String, String> online() {
        if (!offline().isEmpty()) {
            return problems;
        }
        CouchDbConnectionSettings configured = settings.connection();
        CouchDbConnectionSettings connection = new CouchDbConnectionSettings(
                configured.http().withShortTimeout(CouchDbSinkSettings.definition()),
                configured.database(),
                configured.retryTimeout());
        ConnectionValidator validator = new ConnectionValidator(problems::put);
        try {
            new CouchDbServerCheck(connection, validator).run(server -> {
                for (Map.Entry<String, String> known :
                        Iterables.limit(settings.knownDatabases().entrySet(), MAX_DATABASES)) {
                    validator.attempt(
                            settings.nameOf(CouchDbTopicSettings.DATABASE, known.getValue()),
                            () -> checkDatabase(server, known.getKey(), known.getValue()));
                }
            });
        } catch (ServerException outage) {
            // The server is there, so its trouble is no fault of the config. The tasks wait for it to pass.
            LoggerFactory.getLogger(getClass()).warn("The config is checked only in part. {}", outage.getMessage());
        }
        return problems;
    }

    private void checkDatabase(CouchDbConnection server, String name, String topic) throws InterruptedException {
        HttpReply reply = server.get(server.url(name));
        if (reply.status() == 401) {
            problems.put(
                    settings.connection().loginSetting(),
                    String.valueOf(CouchDbConnection.refusal(reply).getMessage()));
        } else if (reply.lacksDatabase()) {
            if (!CouchDbTopicSettings.of(settings.forTopic(topic)).createsDatabase()) {
                throw ServerException.fatal(TargetDatabases.missing(name));
            }
        } else if (!reply.isOk()) {
            throw CouchDbConnection.refusal(reply);
        }
    }
}
