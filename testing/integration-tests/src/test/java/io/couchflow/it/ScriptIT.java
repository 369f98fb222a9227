// SPDX-License-Identifier: Apache-2.0
package io.couchflow.it;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.couchflow.testkit.CouchDb;
import io.couchflow.testkit.Database;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** TransformDocument on a real worker. */
class ScriptIT {
    @RegisterExtension
    final Deployment deployment = new Deployment();

    private final Database db = CouchDb.shared().createDatabase();
    private final String base = deployment.prefix + db.name();
    private final Map<String, String> source = deployment.couchDbSource(db);

    @Test
    void aScriptThatChoosesTheTableOrRemovesTheDocumentGivesExactTables() throws SQLException {
        SinkTables tables = new SinkTables();
        tables.create(base, base + "_small", base + "_large");
        db.put(order("a", 1), order("b", 500), order("c", 0), order("d", 2), order("e", 3));
        addScript("""
                module.exports = ({total, serial}) =>
                  total === 0 ? null : {_id: 'other', size: total > 100 ? 'large' : 'small', total, was: {serial}}""");
        deployment.flattenAtSource(source, "script");
        source.put("transforms.flatten.split.field", "size");
        String name = deployment.deploy(source);
        deployment.deploy(deployment.postgresqlSinkOfRows(tables.url));
        awaitRows(tables, 4);

        db.put(order("a", 101), order("b", 0), order("c", 7));
        db.delete("d");
        awaitRows(tables, 3);

        deployment.stop(name);
        db.put(order("a", 0), order("b", 9), order("c", 900));
        db.delete("e");
        deployment.resume(name);
        awaitRows(tables, 2);
    }

    @Test
    void aScriptAloneLeavesPlainJsonInTheTopic() {
        db.put(order("a", 1));
        addScript("d => ({next: d.total + 1, serial: d.serial})");
        source.remove("split.field");
        source.put("value.converter", "org.apache.kafka.connect.json.JsonConverter");
        source.put("value.converter.schemas.enable", "false");
        deployment.deploy(source);
        deployment.eventually(() -> assertThat(Topics.latest(base).values())
                .singleElement()
                .asString()
                .startsWith("{\"_id\":\"a\",\"_rev\":\"1-")
                .endsWith("\"next\":2,\"serial\":9007199254740993}"));
    }

    /** Each of the two plugins loads an engine of its own. */
    @Test
    void aScriptMayFollowAView() {
        db.put(
                order("a", 1),
                "{\"_id\":\"_design/app\",\"views\":{\"v\":{\"map\":\"function (d) { emit(d._id, {n: d.total * 10}) }\"}}}");
        addScript("d => ({next: d.n + 1})");
        source.remove("split.field");
        source.put("couchdb.view", "app/v");
        deployment.deploy(source);
        deployment.eventually(() -> assertThat(Topics.latest(base).values()).containsExactly("{\"next\":11}"));
    }

    @Test
    void aRunawayScriptFailsItsTaskAndNamesTheDocument() {
        db.put(order("a", 1));
        addScript("d => {\n for (const kept = [];;) kept.push(new ArrayBuffer(100000))\n}");
        source.put("transforms.script.script.time.limit", "5m");
        String name = deployment.deploy(source);
        assertThat(deployment.worker.awaitFailure(name))
                .contains("failed on the document \"a\"", "heap was nearly full");
        assertThat(deployment.worker.log()).doesNotContain("OutOfMemoryError");
    }

    private void addScript(String script) {
        source.put("transforms", "script");
        source.put("transforms.script.type", "io.couchflow.script.TransformDocument");
        source.put("transforms.script.script", script);
    }

    private void awaitRows(SinkTables tables, int count) {
        ExpectedRows expected = new ExpectedRows();
        db.documents().forEach((id, document) -> {
            int total = document.get("total").asInt();
            String size = total > 100 ? "large" : "small";
            if (total != 0) {
                ObjectNode kept =
                        document.<ObjectNode>deepCopy().put("size", size).without(List.of("serial"));
                expected.add(base + "_" + size, id, kept).put("was_serial", 9007199254740993L);
            }
        });
        assertThat(expected.rows).hasSize(count);
        deployment.eventually(() -> tables.assertHolds(expected));
    }

    private static String order(String id, int total) {
        return "{\"_id\":\"" + id + "\",\"total\":" + total + ",\"serial\":9007199254740993}";
    }
}
