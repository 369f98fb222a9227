// SPDX-License-Identifier: Apache-2.0
package io.couchflow.it;

import static org.assertj.core.api.Assertions.assertThat;

import io.couchflow.testkit.CouchDb;
import io.couchflow.testkit.Database;
import io.couchflow.testkit.MySql;
import io.couchflow.testkit.Postgres;
import io.couchflow.testkit.TestSqlServer;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The tables' options for analysts, behind Debezium's sink. */
class AnalystTablesIT {
    @RegisterExtension
    final Deployment deployment = new Deployment();

    private final Database db = CouchDb.shared().createDatabase();
    private final String postgres = Postgres.shared().createDatabase();
    private final String mysql = MySql.shared().createDatabase();

    @ParameterizedTest(name = "behind a script: {0}")
    @ValueSource(booleans = {false, true})
    void deletesAreKeptInTheirOwnTableAcrossARestartWithTheirRawDocuments(boolean behindScript) {
        put(
                "{'_id':'a','type':'user','n':1}",
                "{'_id':'b','type':'user','n':2}",
                "{'_id':'c','type':'user','n':3}",
                "{'_id':'o','type':'order','n':4,'deep':" + "[".repeat(150) + "]".repeat(150) + "}",
                "{'_id':'never','type':'order'}");
        db.delete("never");
        Map<String, String> source = deployment.couchDbSource(db);
        source.put("deletes", "keep");
        if (behindScript) {
            source.put("transforms", "script,route");
            source.put("transforms.script.type", "io.couchflow.script.TransformDocument");
            source.put("transforms.script.script", "doc => doc");
            source.put("transforms.route.type", "io.couchflow.smt.RouteDocument");
            source.put("transforms.route.split.field", source.remove("split.field"));
            source.putAll(deployment.catalog("transforms.route."));
        }
        String name = deployment.deploy(source);
        String sink = deploySink("postgresql-sink", Postgres.shared(), postgres);
        awaitRows("order o 4 o live", "user a 1 a live", "user b 2 b live", "user c 3 c live");

        db.delete("a");
        put("{'_id':'b','type':'order','n':20}");
        awaitRows("order b 20 b live", "order o 4 o live", "user a 1 a kept", "user c 3 c live");

        deployment.stop(name);
        db.delete("b", "c");
        put("{'_id':'a','type':'order','n':10}");
        deployment.resume(name);
        String[] last = {"order a 10 a live", "order b 20 b kept", "order o 4 o live", "user c 3 c kept"};
        awaitRows(last);

        // Debezium's sinks for two kinds of database cannot run in one worker at once.
        deployment.stop(sink);
        deploySink("mysql-sink", MySql.shared(), mysql);
        deployment.eventually(
                () -> assertThat(rows(MySql.shared(), mysql, "doc->>'$._id'")).containsExactly(last));
    }

    private void put(String... documents) {
        db.put(List.of(documents).stream().map(json -> json.replace('\'', '"')).toList());
    }

    private String deploySink(String payload, TestSqlServer server, String url) {
        Map<String, String> sink = Project.config(payload);
        sink.putAll(Map.of(
                "connection.url",
                url + sink.get("connection.url").replaceFirst("[^?]*", ""),
                "connection.username",
                server.username(),
                "connection.password",
                server.password(),
                "topics.regex",
                deployment.prefix + ".*",
                "transforms.flatten.synced.at",
                "true",
                "transforms.flatten.deletes",
                "keep",
                "transforms.flatten.raw.column",
                "doc"));
        sink.putAll(deployment.catalog("transforms.flatten."));
        return deployment.deploy(sink);
    }

    private void awaitRows(String... expected) {
        deployment.eventually(() ->
                assertThat(rows(Postgres.shared(), postgres, "doc->>'_id'")).containsExactly(expected));
    }

    private List<String> rows(TestSqlServer server, String url, String rawId) {
        List<String> rows = new ArrayList<>();
        for (String type : List.of("order", "user")) {
            try (Connection connection = server.connect(url);
                    Statement statement = connection.createStatement();
                    ResultSet row = statement.executeQuery(
                            "SELECT id, n, " + rawId + ", _deleted, doc FROM " + deployment.prefix + db.name() + "_"
                                    + type + " WHERE _synced_at IS NOT NULL ORDER BY id")) {
                assertThat(row.getMetaData().getColumnTypeName(5)).matches("jsonb|JSON");
                while (row.next()) {
                    rows.add(String.join(
                            " ",
                            type,
                            row.getString(1),
                            "" + row.getInt(2),
                            row.getString(3),
                            row.getBoolean(4) ? "kept" : "live"));
                }
            } catch (SQLException notMadeYet) {
                rows.add(notMadeYet.getMessage());
            }
        }
        return rows;
    }
}
