// SPDX-License-Identifier: Apache-2.0
package io.couchflow.it;

import static org.assertj.core.api.Assertions.assertThat;

import io.couchflow.testkit.CouchDb;
import io.couchflow.testkit.Database;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ManyDatabasesIT {
    @RegisterExtension
    final Deployment deployment = new Deployment();

    private final SinkTables tables = new SinkTables();

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void databasesOnSeveralTasksShareATopicAndATable(boolean byRegex) {
        List<Database> dbs = new ArrayList<>(
                IntStream.range(0, 6).mapToObj(this::userDatabase).toList());
        Map<String, String> source = deployment.couchDbSource(dbs.get(0));
        source.remove("split.field");
        source.put("tasks.max", "3");
        source.put("topic.shared", "users");
        source.put(
                "couchdb.databases",
                byRegex ? "" : dbs.stream().map(Database::name).collect(Collectors.joining(", ")));
        source.put("couchdb.databases.regex", byRegex ? deployment.prefix + "user.*" : "");
        String name = deployment.deploy(source);
        deployment.deploy(deployment.postgresqlSink(tables.url));
        awaitEqual(dbs);

        if (byRegex) {
            dbs.add(userDatabase(6));
        }
        dbs.get(0).delete("a:b");
        awaitEqual(dbs);

        assertThat(deployment.status(name).path("tasks")).hasSize(3);
        assertThat(Topics.read(deployment.prefix + "users"))
                .as("one owner sends each change once")
                .hasSize(2 * dbs.size() + 1);
        deployment.eventually(() -> assertThat(deployment.offsets(name).findValuesAsText("database"))
                .containsExactlyInAnyOrderElementsOf(
                        dbs.stream().map(Database::name).toList()));
    }

    @Test
    void aDatabaseWithEveryOddCharacterGetsItsTable() throws SQLException {
        Database db = CouchDb.shared().createDatabase("a/b+c$d(e)-f", 2);
        db.put("{\"_id\":\"ann\",\"type\":\"user\",\"age\":30}");
        String name = deployment.deploy(deployment.couchDbSource(db));
        deployment.deploy(deployment.postgresqlSink(tables.url));

        deployment.eventually(() -> assertThat(tables.rows()).hasSize(1));
        assertThat(tables.rows()).allSatisfy((key, row) -> {
            assertThat(key).matches(deployment.prefix + "a_b_c_d_e_f_[0-9a-f]{6}_user/ann");
            assertThat(row).containsEntry("age", 30.0);
        });
        deployment.eventually(() -> assertThat(deployment.offsets(name).findValuesAsText("database"))
                .containsExactly(db.name()));
    }

    /** All have the same ids. */
    private Database userDatabase(int user) {
        Database db = CouchDb.shared().createDatabase(deployment.prefix + "user" + user, 1);
        db.put("{\"_id\":\"profile\",\"user\":" + user + "}", "{\"_id\":\"a:b\"}");
        return db;
    }

    private void awaitEqual(List<Database> dbs) {
        ExpectedRows expected = new ExpectedRows();
        for (Database db : dbs) {
            db.documents()
                    .forEach((id, document) -> expected.add(deployment.prefix + "users", db.name() + ":" + id, document)
                            .put("database", db.name()));
        }
        deployment.eventually(() -> tables.assertHolds(expected));
    }
}
