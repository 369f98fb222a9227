// SPDX-License-Identifier: Apache-2.0
package io.couchflow.it;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.couchflow.testkit.CouchDb;
import io.couchflow.testkit.Database;
import io.couchflow.testkit.Postgres;
import io.couchflow.testkit.SampleDocuments;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Whatever happens to the documents or the worker, PostgreSQL's tables end equal to the database. */
class ExactTablesIT {
    @RegisterExtension
    final Deployment deployment = new Deployment();

    private final Database db = CouchDb.shared().createDatabase();
    private final String base = deployment.prefix + db.name();
    private final SinkTables tables = new SinkTables();
    private final Map<String, String> source = deployment.couchDbSource(db);

    @BeforeEach
    void openShop() throws SQLException {
        SampleDocuments.SHOP.load(db, 300, 1);
        tables.create(base, base + "_user", base + "_product", base + "_order");
    }

    @Test
    void withTheTransformAndItsSplitInTheSourcesChain() {
        deployment.flattenAtSource(source);
        deployment.deploy(source);
        deployment.deploy(deployment.postgresqlSinkOfRows(tables.url));
        awaitEqual();

        editAcrossAKill();
    }

    @Test
    void withTheSplitOnTheSourceAndTwoSinkTasksThatClaimColumnsOfOneTable() throws SQLException {
        source.put("topic.creation.default.partitions", "4");
        deployment.deploy(source);
        Map<String, String> twoTasks = deployment.postgresqlSink("postgresql-parallel-sink", tables.url);
        twoTasks.put("transforms.flatten.catalog.session.timeout.ms", "4000");
        String sink = deployment.deploy(twoTasks);
        awaitEqual();
        awaitTwoReaders(sink);

        // Each field comes as a number and as text, so the tasks also compete for its plain name.
        db.put(orders(240, i -> "\"extra" + i / 6 + "\":" + (i % 2 == 0 ? i : "\"text\"")));
        awaitEqual();
        awaitTwoReaders(sink);
        db.put(orders(240, i -> "\"extra" + (239 - i) / 6 + "\":true"));
        awaitEqual();

        // While a reader holds the table, an ALTER TABLE waits. Without the lock, both tasks would be in theirs.
        try (Connection reader = Postgres.shared().connect(tables.url);
                Statement statement = reader.createStatement()) {
            reader.setAutoCommit(false);
            statement.execute("LOCK TABLE " + base + "_order IN ACCESS SHARE MODE");
            db.put(orders(40, i -> "\"contested\":" + i));
            deployment.eventually(() -> assertThat(Topics.members(twoTasks.get("transforms.flatten.schema.lock.group")))
                    .isEqualTo(2));
            deployment.eventually(() -> assertThat(waitingForATable(statement)).isOne());
        }
        awaitEqual();

        db.put(orders(200, i -> "\"field" + i / 8 + "\":1").stream()
                .map(order -> order.replace("\"order\"", "\"refund\""))
                .toList());
        awaitEqual();

        editAcrossAKill();
    }

    @Test
    void withAnotherTransformBeforeTheSplit() {
        deployment.flattenAtSource(source, "rename");
        source.put("transforms.rename.type", "org.apache.kafka.connect.transforms.ReplaceField$Value");
        source.put("transforms.rename.renames", "type:kind");
        source.put("transforms.flatten.split.field", "kind");
        String name = deployment.deploy(source);
        deployment.deploy(deployment.postgresqlSinkOfRows(tables.url));
        Runnable awaitRenamed = () -> {
            ExpectedRows expected = ExpectedRows.splitByType(base, db);
            expected.rows.values().stream()
                    .filter(row -> row.containsKey("type"))
                    .forEach(row -> row.put("kind", row.remove("type")));
            await(expected);
        };
        awaitRenamed.run();

        edit(0);
        awaitRenamed.run();

        deployment.stop(name);
        edit(100);
        deployment.resume(name);
        awaitRenamed.run();
    }

    @Test
    void withASplitByIdPatternAtTheSink() {
        source.remove("split.field");
        Map<String, String> sink = deployment.postgresqlSink(tables.url);
        sink.put("transforms.flatten.split.id.pattern", "^([^:]+):");
        deployment.deploy(source);
        deployment.deploy(sink);
        Function<JsonNode, String> tableOfId =
                document -> base + "_" + document.get("_id").asText().replaceFirst(":.*", "");
        await(ExpectedRows.of(db, tableOfId));

        edit(0);
        await(ExpectedRows.of(db, tableOfId));
    }

    /** Edits once while the source remembers each document's table, once as it dies, and once while it is dead. */
    private void editAcrossAKill() {
        edit(0);
        awaitEqual();

        db.put(orders(500, i -> "\"late\":" + i));
        edit(100);
        deployment.worker.kill();
        edit(200);
        deployment.worker.restart();
        awaitEqual();
    }

    /** Of each ten sample documents, the first two are users, the third is a product, and the rest are orders. */
    private void edit(int from) {
        Map<String, JsonNode> now = db.documents();
        Function<String, ObjectNode> document = id -> ((ObjectNode) now.get(id)).without("_rev");
        db.put(Stream.<JsonNode>of(
                        document.apply("user:" + from).without(List.of("address", "name")),
                        document.apply("user:" + (from + 1)).put("type", "product"),
                        document.apply("product:" + (from + 2)).put("price", "on request"),
                        document.apply("order:" + (from + 3))
                                .put("delivery", false)
                                .putNull("total"),
                        document.apply("order:" + (from + 4)).without("type"))
                .map(JsonNode::toString)
                .toList());
        db.delete("order:" + (from + 5), "user:" + (from + 10), "product:" + (from + 12));
    }

    private static List<String> orders(int count, Function<Integer, String> field) {
        return IntStream.range(0, count)
                .mapToObj(i -> "{\"_id\":\"new:" + i + "\",\"type\":\"order\"," + field.apply(i) + "}")
                .toList();
    }

    private static int waitingForATable(Statement statement) throws SQLException {
        try (ResultSet count = statement.executeQuery("SELECT count(*) FROM pg_locks WHERE NOT granted AND database ="
                + " (SELECT oid FROM pg_database WHERE datname = current_database())")) {
            count.next();
            return count.getInt(1);
        }
    }

    private void awaitTwoReaders(String sink) {
        deployment.eventually(() ->
                assertThat(Topics.readers("connect-" + sink, base + "_order")).isEqualTo(2));
    }

    private void awaitEqual() {
        await(ExpectedRows.splitByType(base, db));
    }

    private void await(ExpectedRows expected) {
        deployment.eventually(() -> tables.assertHolds(expected));
    }
}
