// SPDX-License-Identifier: Apache-2.0
package io.couchflow.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.couchflow.cli.console.ExitCode;
import io.couchflow.sql.SqlSession;
import io.couchflow.testkit.CouchDb;
import io.couchflow.testkit.Database;
import io.couchflow.testkit.Dialect;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

/** {@code --synced-at}, {@code --deletes keep}, {@code --history}, {@code --raw} and {@code --into}. */
@ParameterizedClass
@EnumSource(Dialect.class)
class TrackedChangesIT {
    private static final String[] ALL = {"--synced-at", "--deletes", "keep", "--history", "--raw", "doc"};
    private static final String KEPT = "CASE WHEN _deleted THEN 'kept' WHEN NOT _deleted THEN 'live' END";
    private static final String VERSION = "CASE WHEN _valid_to IS NULL THEN 'present' ELSE 'past' END";

    private final Database database = CouchDb.shared().createDatabase();

    @Parameter
    Dialect dialect;

    private Warehouse target;

    @BeforeEach
    void chooseATarget(@TempDir Path folder) {
        target = Warehouse.of(dialect, folder);
    }

    private List<String> rows(String sql) throws SQLException {
        return target.rows(database, sql);
    }

    private static void put(Database into, String... documents) {
        into.put(Stream.of(documents).map(json -> json.replace('\'', '"')).toList());
    }

    private static String[] with(String[] first, String... more) {
        return Stream.concat(Stream.of(first), Stream.of(more)).toArray(String[]::new);
    }

    private String field(String column, String key) {
        return column + (dialect == Dialect.POSTGRESQL ? "->>'" : "->>'$.") + key + "'";
    }

    @Test
    void aModelThatRemembersItsMaximumSeesUpdatesDeletesAndMoves() throws SQLException {
        String[] options = with(ALL, "--split", "type");
        put(
                database,
                "{'_id':'a','type':'user','n':1,'tags':['x']}",
                "{'_id':'b','type':'user','n':2}",
                "{'_id':'c','type':'user','n':3}",
                "{'_id':'d','type':'user','n':4}",
                "{'_id':'o','type':'order'}",
                "{'_id':'never','type':'order'}");
        database.delete("never");
        target.once(database, options).succeeded();
        // As if the clock had been far ahead, and had stepped back since.
        rows(
                "UPDATE couchflow_checkpoints SET checkpoint = '{\"version\":1,\"millis\":4102444800000}' WHERE source = ':clock'");

        put(database, "{'_id':'b','type':'user','n':20}", "{'_id':'c','type':'order','n':30}");
        database.delete("a");
        target.once(database, options).succeeded();
        assertThat(rows("SELECT id, n, " + field("doc", "_id") + ", " + KEPT
                        + " FROM {t}_user WHERE _synced_at > '2100-01-01' ORDER BY id"))
                .containsExactly("a|1|a|kept", "b|20|b|live");
        assertThat(rows("SELECT id FROM {t}_user ORDER BY id")).containsExactly("a", "b", "d");
        assertThat(rows("SELECT id, " + KEPT + " FROM {t}_order ORDER BY id")).containsExactly("c|live", "o|live");
        assertThat(rows("SELECT id, tags, " + KEPT + " FROM {t}_user_x_tags")).containsExactly("a|x|kept");
        assertThat(rows("SELECT id, n, " + VERSION + " FROM {t}_user_history ORDER BY id, _valid_from"))
                .containsExactly("a|1|past", "b|2|past", "b|20|present", "c|3|past", "d|4|present");
        assertThat(
                        rows(
                                "SELECT h.id FROM {t}_user_history h JOIN {t}_user t ON t.id = h.id AND t._synced_at = h._valid_to ORDER BY 1"))
                .containsExactly("a", "b");
        try (SqlSession session = new SqlSession(target.database())) {
            assertThat(session.indexesOn(database.name() + "_user", "_synced_at"))
                    .hasSize(1);
        }
        target.verify(database, "--split", "type").succeeded();

        String everything = "SELECT id, n, _valid_from, _valid_to FROM {t}_user_history ORDER BY 1, 3";
        List<String> before = rows(everything);
        String checkpoint = rows("SELECT checkpoint FROM couchflow_checkpoints WHERE source = '{t}'")
                .get(0);
        rows("UPDATE couchflow_checkpoints SET checkpoint = '"
                + checkpoint.replaceFirst("\"seq\":\"[^\"]*", "\"seq\":\"0") + "' WHERE source = '{t}'");
        put(database, "{'_id':'a','type':'order','n':5}");
        target.once(database, options).succeeded();
        assertThat(rows(everything)).as("after a replay").isEqualTo(before);
        assertThat(rows("SELECT id FROM {t}_user ORDER BY id")).containsExactly("b", "d");
        assertThat(rows("SELECT n, " + KEPT + " FROM {t}_order WHERE id = 'a'")).containsExactly("5|live");

        target.once(database, "--reset").succeeded();
        assertThat(rows("CREATE TABLE {t}_user_history (id INTEGER)"))
                .as("the reset dropped it")
                .isEmpty();
        target.once(database, with(options, "--reset"))
                .failedWith(ExitCode.REFUSED, "_user_history\" that Couchflow did not make");
    }

    @Test
    void aReloadTurnsThemOnAndAPurgeLeavesNothing() throws SQLException {
        put(database, "{'_id':'a','type':'user','n':1}", "{'_id':'b','type':'user','n':2}");
        target.once(database, "--split", "type").succeeded();
        String[] options = with(ALL, "--split", "type", "--set", "couchdb.selector={\"n\":{\"$lt\":9}}");
        target.once(database, options).failedWith(ExitCode.REFUSED, "reload");
        assertThat(rows("SELECT * FROM {t}_user")).as("after a refusal").noneMatch(row -> row.contains("null"));
        reload(options);
        put(database, "{'_id':'a','type':'order','n':3}", "{'_id':'b','type':'user','n':10}");
        target.once(database, options).succeeded();
        database.delete("a");
        target.once(database, options).succeeded();
        reload(options);
        String left = "SELECT id, n FROM {t}_user UNION ALL SELECT id, n FROM {t}_order UNION ALL"
                + " SELECT id, n FROM {t}_user_history UNION ALL SELECT id, n FROM {t}_order_history ORDER BY 1, 2";
        assertThat(rows(left)).containsExactly("a|1", "a|3", "a|3", "b|2", "b|2");
        assertThat(rows("SELECT " + KEPT + " FROM {t}_user"))
                .as("no longer selected")
                .containsExactly("kept");

        String rev = CouchDb.shared()
                .request("POST", database.path() + "/_all_docs", Map.of("keys", List.of("a")))
                .at("/rows/0/value/rev")
                .asText();
        CouchDb.shared().request("POST", database.path() + "/_purge", Map.of("a", List.of(rev)));
        reload(options);
        assertThat(rows(left)).containsExactly("b|2", "b|2");
    }

    private void reload(String[] options) {
        Run.of(Stream.concat(Stream.of("reload"), Run.arguments(database, target.output(), Stream.of(options)).stream())
                        .toArray(String[]::new))
                .succeeded();
    }

    @Test
    void nativeJsonColumnsTakeEveryDocument() throws SQLException {
        put(database, "{'_id':'plain','doc':'a field','list':[{'n':1}]}");
        target.once(database, "--raw", "Doc").succeeded();
        if (dialect == Dialect.POSTGRESQL) {
            rows("DROP VIEW {t}_x_list");
            rows("ALTER TABLE {t} ALTER COLUMN list TYPE jsonb USING list::jsonb");
        } else if (dialect == Dialect.MYSQL) {
            rows("ALTER TABLE {t} MODIFY list JSON");
        }
        String huge = "9".repeat(40);
        put(
                database,
                "{'_id':'plain','s':'x','list':[{'n':2.5},{'n':3}]}",
                "{'_id':'nul','s':'a\\u0000b','list':[{'s':'a\\u0000b'}]}",
                "{'_id':'huge','s':" + huge + ",'list':[{'s':" + huge + "}]}",
                "{'_id':'deep','s':'x','list':[],'deep':" + "[".repeat(200) + "]".repeat(200) + "}",
                "{'_id':'key','s':'x','more':[{'" + "k".repeat(70_000) + "':1}]}");
        target.once(database, "--raw", "doc").succeeded();

        assertThat(rows("SELECT id, " + field("doc", "s") + " FROM {t} ORDER BY id"))
                .containsExactly("deep|x", "huge|" + huge, "key|x", "nul|a␀b", "plain|x");
        assertThat(rows("SELECT id, list_n, list_s FROM {t}_x_list ORDER BY id, list_index"))
                .containsExactly("huge|null|" + huge, "nul|null|a␀b", "plain|2.5|null", "plain|3|null");
    }

    @Test
    void databasesShareTablesAndAreResetOneAtATime() throws SQLException {
        String[] options = with(ALL, "--into", "users");
        List<Database> all = Stream.concat(
                        Stream.of(database),
                        Stream.generate(CouchDb.shared()::createDatabase).limit(2))
                .toList();
        IntStream.range(0, 3)
                .forEach(i -> put(all.get(i), "{'_id':'a','n':" + i + ",'only" + i + "':[1]}", "{'_id':'b'}"));
        all.stream()
                .map(each -> CompletableFuture.supplyAsync(
                        () -> target.once(each, options), work -> new Thread(work).start()))
                .toList()
                .forEach(run -> run.join().succeeded());
        String column = target.database().quote("database");
        assertThat(rows("SELECT id, n FROM users WHERE " + column + " = '{t}' ORDER BY id"))
                .containsExactly(database.name() + ":a|0", database.name() + ":b|null");
        assertThat(rows("SELECT count(*), count(DISTINCT _synced_at) FROM users"))
                .containsExactly("6|3");
        assertThat(rows("SELECT only0, only1, only2 FROM users_x_only0")).containsExactly("1|null|null");

        all.forEach(each -> each.delete("b"));
        String[] everyDatabase =
                with(options, "--db", all.get(1).name(), "--db", all.get(2).name());
        target.once(database, everyDatabase).succeeded();
        target.once(database, with(options, "--reset")).succeeded();
        assertThat(rows("SELECT " + KEPT + ", count(*) FROM users GROUP BY 1 ORDER BY 1"))
                .containsExactly("kept|2", "live|3");
        assertThat(rows("SELECT count(*) FROM users_history")).containsExactly("5");
        target.verify(database).succeeded();
        rows("DELETE FROM users WHERE id = '{t}:a'");
        assertThat(target.verify(database).exitCode()).isEqualTo(ExitCode.DIFFERENT);
        target.verify(all.get(1)).succeeded();

        target.once(database, ALL).failedWith(ExitCode.REFUSED, "topic.shared");
        target.once(database, "--reset").succeeded();
        assertThat(rows("SELECT id FROM {t}")).containsExactly("a");
        assertThat(rows("SELECT count(*) FROM users_history")).containsExactly("4");
        target.once(all.get(1), "--db", all.get(2).name(), "--into", "users", "--reset")
                .succeeded();
        assertThat(rows("SELECT * FROM users")).hasSize(2).noneMatch(row -> row.contains("_id"));
    }
}
