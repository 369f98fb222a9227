// SPDX-License-Identifier: Apache-2.0
package io.couchflow.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.couchflow.testkit.AwkwardDocuments;
import io.couchflow.testkit.CouchDb;
import io.couchflow.testkit.Database;
import io.couchflow.testkit.Dialect;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** What a reload does to columns and values, and how {@code verify --values} sees them. */
class ReshapeIT {
    private static final String KEY = "--set=mask.key=0123456789abcdef0123456789abcdef";
    private static final String ANN = """
            {"_id":"a","type":"user","at":1599177126053,"pin":4711,"phone":"secret-1","price":9.5,"on":true,
             "cards":[{"number":"secret-2","kind":"visa"}],"z":{"phone":"secret-3","n":1}}""";

    private final Database database = CouchDb.shared().createDatabase();

    @TempDir
    Path folder;

    @ParameterizedTest
    @EnumSource(Dialect.class)
    void newSettingsReachEveryValueInPlace(Dialect dialect) throws SQLException, IOException {
        Warehouse target = Warehouse.of(dialect, folder);
        database.put(ANN);
        target.once(database, "--set=max.columns=7").succeeded();
        target.rows(database, "CREATE INDEX mine ON {t} (at)");
        String[] settings = {
            "--set=columns=at:timestamp, price:decimal(2), pin:text", "--set=exclude=**.phone, cards.number"
        };

        assertThat(reload(target.output(), settings, "--dry-run").out())
                .contains(".at\" changes from number to timestamp", ".phone\" is dropped");
        assertThat(target.rows(database, "SELECT phone FROM {t}")).containsExactly("secret-1");
        reload(target.output(), settings).succeeded();

        assertThat(target.rows(database, "SELECT price, z_n, _extra FROM {t}")).containsExactly("9.50|1|null");
        assertThat(target.rows(database, "SELECT at FROM {t}_x_cards").get(0)).matches("2020-09-03.23:52:06.*");
        assertNoSecret(target, "{t}", "{t}_x_cards");
        Verified.of(database, target.output(), "--values").isClean(1);

        target.rows(database, "UPDATE {t} SET price = 9.51, cards = NULL");
        Verified.of(database, target.output()).isClean(1);
        Verified altered = Verified.of(database, target.output(), "--values");
        altered.lists("altered a");
        assertThat(altered.run().out()).contains("differs in cards, price");
        Verified.of(database, target.output(), "--values", "--repair").repaired("altered a");
        Verified.of(database, target.output(), "--values").isClean(1);

        reload(target.output(), new String[0]).succeeded();
        assertThat(target.rows(database, "SELECT at, pin, price FROM {t}")).containsExactly("1599177126053|4711|9.5");

        assertThat(reload(target.output(), new String[] {"--split=type"}).err())
                .contains("No document belongs in \"" + database.name() + "\"");
        assertThat(target.rows(database, "SELECT at, price FROM {t}_user")).containsExactly("1599177126053|9.5");
        target.rows(database, "ALTER TABLE {t} ADD COLUMN own INTEGER");
        if (dialect == Dialect.POSTGRESQL) {
            target.rows(database, "CREATE VIEW my_view AS SELECT id FROM {t}");
            assertThat(target.once(database, "--reset").err()).contains("the view \"my_view\"", "couchflow reload");
            target.rows(database, "DROP VIEW my_view");
        }
        Run reset = target.once(database, "--reset");
        reset.succeeded();
        assertThat(reset.err()).contains("drops the column \"own\", the index \"mine\".");
    }

    @ParameterizedTest
    @EnumSource(Dialect.class)
    void historyAndKeptRowsFollowTheNewSettings(Dialect dialect) throws SQLException, IOException {
        Warehouse target = Warehouse.of(dialect, folder);
        String[] kept = {"--history", "--deletes=keep", "--synced-at", KEY, "--set=mask=type", "--set=max.columns=7"};
        database.put(ANN, ANN.replace("\"a\"", "\"b\""));
        target.once(database, kept).succeeded();
        database.delete("b");
        target.once(database, kept).succeeded();
        String type = target.rows(database, "SELECT type FROM {t}").get(0);
        // The reload itself ends the version that the copy has.
        database.put(ANN.replace("9.5", "10"));

        String[] settings = {
            "--history",
            "--deletes=keep",
            KEY,
            "--set=mask=type, pin",
            "--set=columns=at:timestamp:seen",
            "--set=exclude=**.phone, cards.number"
        };
        reload(target.output(), settings).succeeded();

        String pin = target.rows(database, "SELECT pin FROM {t} WHERE id = 'a'").get(0);
        String same = " WHERE type = '" + type + "' AND pin = '" + pin
                + "' AND z_n = 1 AND seen = (SELECT seen FROM {t} WHERE id = 'a') ORDER BY 1, 2";
        assertThat(pin).hasSize(64);
        assertThat(target.rows(database, "SELECT id, price FROM {t}" + same)).containsExactly("a|10", "b|9.5");
        assertThat(target.rows(database, "SELECT id, price FROM {t}_history" + same))
                .containsExactly("a|9.5", "a|10", "b|9.5");
        assertNoSecret(target, "{t}", "{t}_history", "couchflow_reload");
        Verified.of(database, target.output(), "--values", KEY, "--set=mask=type, pin")
                .isClean(1);
    }

    @ParameterizedTest
    @EnumSource(Dialect.class)
    void underATransformEveryValueIsCompared(Dialect dialect) throws SQLException {
        Warehouse target = Warehouse.of(dialect, folder);
        AwkwardDocuments.load(database);
        String script = "--transform=" + script();
        target.once(database, "--raw=doc", script).succeeded();

        Verified.of(database, target.output(), script)
                .isClean(database.documents().size());
        target.rows(database, "UPDATE {t} SET doc = '{}' WHERE id = 'shrinks'");
        Verified.of(database, target.output(), script).lists("altered shrinks");
    }

    @Test
    void aMaskOverEverythingLeavesTheIdOfAKeptDocumentInASharedTable() throws SQLException, IOException {
        Warehouse target = Warehouse.of(Dialect.SQLITE, folder);
        String[] kept = {"--into=everyone", "--deletes=keep", "--raw=doc"};
        database.put(ANN);
        target.once(database, kept).succeeded();
        database.delete("a");
        target.once(database, kept).succeeded();

        reload(target.output(), kept, KEY, "--mask=*").succeeded();

        assertThat(target.rows(database, "SELECT doc->>'$._id', length(phone) FROM everyone"))
                .containsExactly("a|64");
        assertNoSecret(target, "everyone");
    }

    @Test
    void aPurgeReachesASharedTableAndItsHistory() throws SQLException {
        Warehouse target = Warehouse.of(Dialect.SQLITE, folder);
        String[] shared = {"--into=everyone", "--deletes=keep", "--history"};
        database.put(ANN, ANN.replace("\"a\"", "\"b\""));
        target.once(database, shared).succeeded();

        database.purge("a");
        target.once(database, shared).succeeded();

        assertThat(target.rows(database, "SELECT id FROM everyone UNION SELECT id FROM everyone_history"))
                .containsExactly(database.name() + ":b");
    }

    @Test
    void aRetypeInASharedTableKeepsTheOtherDatabasesValues() throws SQLException {
        Warehouse target = Warehouse.of(Dialect.SQLITE, folder);
        Database other = CouchDb.shared().createDatabase();
        database.put(ANN);
        other.put(ANN);
        target.once(database, "--into=everyone").succeeded();
        target.once(other, "--into=everyone").succeeded();

        reload(target.output(), new String[] {"--into=everyone", "--set=columns=at:timestamp", "--set=exclude=phone"})
                .succeeded();

        assertThat(target.rows(database, "SELECT at, phone FROM everyone ORDER BY phone"))
                .containsExactly("2020-09-03T23:52:06.053Z|null", "2020-09-03T23:52:06.053Z|secret-1");
    }

    @Test
    void anIndexLosesExcludedValuesAndTakesHashesForNumbers() {
        SearchCopy copy = new SearchCopy(database);
        String url = SearchCopy.SERVER.url();
        AwkwardDocuments.load(database);
        database.put(ANN.replace("\"a\"", "\"ann\""));
        copy.once().succeeded();
        String[] settings = {KEY, "--set=mask=pin, z.n", "--set=exclude=**.phone, cards.number"};

        reload(url, settings).succeeded();

        JsonNode ann = SearchCopy.SERVER.documents(copy.index()).get("ann");
        assertThat(ann.toString()).doesNotContain("secret");
        assertThat(ann.at("/z/n").asText()).hasSize(64);
        Verified.of(database, url, "--values", KEY, settings[1])
                .isClean(database.documents().size());
        SearchCopy.SERVER.request(
                "PUT",
                "/" + copy.index() + "/_doc/ann",
                ann.<ObjectNode>deepCopy().put("price", 1));
        Verified.of(database, url, "--values", KEY, settings[1]).lists("altered ann");
        copy.once("--reset").succeeded();
        copy.assertExact();
    }

    private Path script() {
        try {
            return Files.writeString(folder.resolve("same.js"), "module.exports = doc => doc");
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private Run reload(String output, String[] settings, String... more) {
        List<String> options = Run.arguments(database, output, Stream.concat(Stream.of(settings), Stream.of(more)));
        return Run.of(Stream.concat(Stream.of("reload"), options.stream()).toArray(String[]::new));
    }

    private void assertNoSecret(Warehouse target, String... tables) throws SQLException, IOException {
        for (String table : tables) {
            assertThat(target.rows(database, "SELECT * FROM " + table).toString())
                    .doesNotContain("secret");
        }
        if (target.dialect() == Dialect.SQLITE) {
            assertThat(Files.readString(Path.of(target.output()), StandardCharsets.ISO_8859_1))
                    .doesNotContain("secret");
        }
    }
}
