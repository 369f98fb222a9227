// SPDX-License-Identifier: Apache-2.0
package io.couchflow.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.couchflow.cli.console.ExitCode;
import io.couchflow.testkit.CouchDb;
import io.couchflow.testkit.Database;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class CopyIT {
    private final Database database = CouchDb.shared().createDatabase();
    private Path file;

    @BeforeEach
    void chooseAFile(@TempDir Path folder) {
        file = folder.resolve("it's a copy?.sqlite");
    }

    private void put(String... documents) {
        database.put(Stream.of(documents).map(json -> json.replace('\'', '"')).toList());
    }

    private List<String> rows(String sql) {
        return Run.rows(file, database, sql);
    }

    @Test
    void valuesReadBackAsTheyWereWritten() {
        put(
                "{'_id':'a','whole':27369,'half':1.5,'zip':'007','big':9007199254740993,'ok':true,'order':[1],'x\\'); --':1}");
        Run run = Run.once(database, file);
        run.succeeded();
        assertThat(rows("SELECT whole, half, zip, big, ok, \"order\", x______ FROM {t}"))
                .containsExactly("27369|1.5|007|9007199254740993|1|[1]|1");
        assertThat(run.out()).contains("it'\\''s a copy?.sqlite' 'SELECT * FROM \"" + database.name() + "\" LIMIT 10'");
    }

    @Test
    void aLaterRunClearsRemovedFieldsOldKindsAndDeletedRows() {
        put("{'_id':'a','phone':'555','v':'n/a'}", "{'_id':'b'}", "{'_id':'A'}");
        Run.once(database, file).succeeded();
        put("{'_id':'a','v':4}");
        database.delete("b");
        assertThat(Run.once(database, file).err()).contains("after 2 changes");
        assertThat(rows("SELECT id, phone, v, v__number FROM {t}"))
                .containsExactlyInAnyOrder("a|null|null|4", "A|null|null|null");
    }

    @Test
    void aSplitFollowsDeletesAndChangesOfType() {
        put("{'_id':'d','type':'draft'}", "{'_id':'o','type':'sales-order'}", "{'_id':'x'}");
        Run.once(database, file, "--split", "type").succeeded();
        put("{'_id':'d','type':'sales-order'}");
        database.delete("o");
        Run.once(database, file, "--split", " type ").succeeded();
        assertThat(rows("SELECT id FROM {t}_draft")).isEmpty();
        assertThat(rows("SELECT id FROM {t}_salesorder")).containsExactly("d");
        assertThat(rows("SELECT id FROM {t}")).containsExactly("x");
    }

    @Test
    void takesASelectorAndFurtherSettings() {
        put(
                "{'_id':'user:1','on':true,'total':1.5,'at':'2024-01-01T01:00:00+01:00','junk':1}",
                "{'_id':'user:2','on':true}");
        String[] options = {
            "--query", "{\"on\":true}", "--set", "split.id.pattern=^(\\w+):",
            "--set", "columns=total:decimal(2), at:timestamp", "--set", "Exclude=junk,on"
        };
        Run.once(database, file, options).succeeded();
        put("{'_id':'user:2'}");
        Run.once(database, file, options).succeeded();
        assertThat(rows("SELECT * FROM {t}_user"))
                .singleElement()
                .asString()
                .matches("user:1\\|1-\\w+\\|1.50\\|2024-01-01T00:00:00.000Z");
    }

    @Test
    void takesWhatCouchDbAccepts() {
        put(
                "{'_id':'big','s':'" + "x".repeat(7_900_000) + "'}",
                "{'_id':'deep','d':" + "{'d':".repeat(2000) + "7" + "}".repeat(2001),
                "{'_id':'key','" + "k".repeat(60_000) + "':8}",
                "{'_id':'" + "i".repeat(2000) + "'}");
        Run.once(database, file).succeeded();
        assertThat(rows("SELECT max(length(s)), max(length(id__full)), count(*) FROM {t}"))
                .containsExactly("7900000|2000|4");
        assertThat(rows("SELECT * FROM {t} WHERE id = 'deep'").get(0) + "|").contains("|7|");
        assertThat(rows("SELECT * FROM {t} WHERE id = 'key'").get(0) + "|").contains("|8|");
    }

    @Test
    void anEmptyDatabaseGetsItsTable() {
        Run.once(database, file).succeeded();
        assertThat(rows("SELECT count(*) FROM {t}")).containsExactly("0");
    }

    @Test
    void aChangedSplitIsRefusedUntilResetWhichDropsOnlyThatDatabasesTables() {
        Database other = CouchDb.shared().createDatabase();
        other.put("{\"_id\":\"kept\"}");
        Run.once(other, file).succeeded();
        put("{'_id':'a','type':'user'}");
        Run.once(database, file).succeeded();

        Run.once(database, file, "--split", "type")
                .failedWith("split.field unset. Keep to that, or apply the change with couchflow reload");
        Run.once(database, file, "--split", "type", "--reset").succeeded();
        assertThat(rows("SELECT name FROM sqlite_schema WHERE type = 'table' AND name LIKE '{t}%'"))
                .containsExactly(database.name() + "_user");
        Run.once(other, file).succeeded();
        assertThat(Run.rows(file, other, "SELECT id FROM {t}")).containsExactly("kept");
    }

    @Test
    void aRecreatedDatabaseStopsTheCommandUntilReset() {
        put("{'_id':'old'}");
        Run.once(database, file).succeeded();
        database.drop();
        CouchDb.shared().createDatabase(database.name(), 2).put("{\"_id\":\"new\"}");
        Run.once(database, file).failedWith("run couchflow reload");
        Run.once(database, file, "--reset").succeeded();
        assertThat(rows("SELECT id FROM {t}")).containsExactly("new");
    }

    @Test
    void aTableThatItDidNotMakeIsLeftAloneAndThePageIsRolledBack() {
        put("{'_id':'a','type':'user'}", "{'_id':'b','type':'order'}");
        rows("CREATE TABLE {t}_ORDER AS SELECT 'mine' AS id");
        Run.once(database, file, "--split", "type", "--reset").failedWith("that Couchflow did not make");
        assertThat(rows("SELECT id FROM {t}_order")).containsExactly("mine");
        assertThat(rows("SELECT * FROM couchflow_checkpoints")).isEmpty();
    }

    @Test
    void aChangedSelectorIsRefusedButNotOneThatIsSpacedAnew() {
        put("{'_id':'a','n':1}", "{'_id':'b','n':2}");
        Run.once(database, file, "--query", "{\"n\":1}").succeeded();
        Run.once(database, file, "--query", "{ \"n\": 1 }\r\n").succeeded();
        Run.once(database, file, "--query", "{\"n\":2}")
                .failedWith(ExitCode.REFUSED, "made with another couchdb.selector");
        Run.once(database, file).failedWith(ExitCode.REFUSED, "made with another couchdb.selector");
        assertThat(rows("SELECT id FROM {t}")).containsExactly("a");
    }
}
