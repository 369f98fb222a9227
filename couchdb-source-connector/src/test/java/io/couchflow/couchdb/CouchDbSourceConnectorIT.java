// SPDX-License-Identifier: Apache-2.0
package io.couchflow.couchdb;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.base.Splitter;
import io.couchflow.feed.Source;
import io.couchflow.feed.TaskAssignment;
import io.couchflow.testkit.CouchDb;
import io.couchflow.testkit.Database;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.apache.kafka.common.config.AbstractConfig;
import org.apache.kafka.common.config.ConfigValue;
import org.apache.kafka.connect.errors.ConnectException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CouchDbSourceConnectorIT {
    private final CouchDb couch = CouchDb.shared();
    private final Database database = couch.createDatabase();
    private final CouchDbSourceConnector connector = new CouchDbSourceConnector();

    private Map<String, String> problems(String... settings) {
        return connector.validate(Mirror.of(database, settings).settings()).configValues().stream()
                .filter(value -> !value.errorMessages().isEmpty())
                .collect(Collectors.toMap(ConfigValue::name, value -> String.join(" ", value.errorMessages())));
    }

    @Test
    void findsNothingWrongWithAGoodConfig() {
        database.put(Mirror.doc("_design/app", "'views':{'v':{'map':'function (d) { emit(d._id) }'}}"));
        assertThat(problems("couchdb.selector", "{\"a\":{\"$gt\":1}}", "couchdb.since", "now"))
                .isEmpty();
        assertThat(problems("couchdb.view", "app/v")).isEmpty();
        assertThat(problems("couchdb.databases", "", "couchdb.databases.regex", "none-yet-.*"))
                .isEmpty();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            couchdb.url | admin:hunter2@localhost | with http:// or https://
            couchdb.url | http://admin:1/hunter2@127.0.0.1 | write / as %2F
            couchdb.url | {url}/_users | without a database
            couchdb.url | {url}/missing | without a database
            couchdb.url | '' | server's address
            couchdb.password | hunter2 | refused the name or the password
            couchdb.databases | missing | "missing" does not exist
            couchdb.databases | Shop | lower case
            couchdb.databases | '' | couchdb.databases.regex
            couchdb.databases.regex | ( | not a regular expression
            couchdb.selector | {"a": | not valid JSON
            couchdb.selector | {"selector":{"a":1}} | Give the selector itself
            couchdb.selector | {"a":{"$nope":1}} | $nope
            couchdb.view | app | design/view
            couchdb.view | app/missing | has no view
            couchdb.since | yesterday | whole seq
            couchdb.since | 5-cutoff | 400
            couchdb.timeout | 30 | its unit
            couchdb.tls.ca.file | missing.pem | missing.pem
            split.field | type | catalog.bootstrap.servers
            topic.prefix | a/b | ASCII letters
            """)
    void reportsAProblemOnItsOwnKey(String name, String value, String cause) {
        Map<String, String> problems = problems(name, value.replace("{url}", couch.url()));
        assertThat(problems).containsOnlyKeys(name);
        assertThat(problems.get(name)).contains(cause).doesNotContain("hunter2", couch.password());
    }

    @ParameterizedTest
    @CsvSource({"'a,b,c,d,e', '', 3, 3", "'a,b', '', 3, 2", "a, 'user-.*', 3, 3"})
    void givesEachDatabaseOneOwner(String databases, String regex, int maxTasks, int tasks)
            throws InterruptedException {
        String prefix = database.name();
        Set<String> expected = new HashSet<>(Splitter.on(',').splitToList(databases));
        for (int i = 0; i < (regex.isEmpty() ? 0 : 6); i++) {
            expected.add(couch.createDatabase(prefix + "user-" + i, 1).name());
        }
        connector.start(Mirror.of(
                        database,
                        "couchdb.databases",
                        databases,
                        "couchdb.databases.regex",
                        regex.isEmpty() ? "" : prefix + regex)
                .settings());
        List<Map<String, String>> configs = connector.taskConfigs(maxTasks);
        assertThat(configs).hasSize(tasks);
        List<String> owned = new ArrayList<>();
        for (int i = 0; i < tasks; i++) {
            AbstractConfig config = new AbstractConfig(connector.config(), configs.get(i), false);
            try (Source source = new CouchDbSourceTask().source(config, new TaskAssignment(i, tasks), warning -> {})) {
                owned.addAll(source.awaitChanged());
            }
        }
        assertThat(owned).containsExactlyInAnyOrderElementsOf(expected);
    }

    @Test
    void takesAnOffsetOnlyIfTheServerDoes() {
        Map<String, String> config = Mirror.of(database).settings();
        Function<String, Boolean> alter =
                seq -> connector.alterOffsets(config, Map.of(Map.of("database", database.name()), Map.of("seq", seq)));
        assertThat(alter.apply(couch.request("GET", database.path(), null)
                        .path("update_seq")
                        .asText()))
                .isTrue();
        assertThat(alter.apply("0")).isTrue();
        assertThatThrownBy(() -> alter.apply("now"))
                .isInstanceOf(ConnectException.class)
                .hasMessageContaining("not a seq");
        assertThatThrownBy(() -> alter.apply("5-cutoff"))
                .isInstanceOf(ConnectException.class)
                .hasMessageContaining("400");
    }
}
