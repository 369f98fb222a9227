// SPDX-License-Identifier: Apache-2.0
package io.couchflow.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.ObjectArrays;
import io.couchflow.copy.Couchflow;
import io.couchflow.testkit.CouchDb;
import io.couchflow.testkit.Database;
import io.couchflow.testkit.Dialect;
import io.couchflow.testkit.Fault;
import io.couchflow.testkit.FaultProxy;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** What a user sees of a purge, a restore and a reload. */
class ReloadIT {
    private final CouchDb couch = CouchDb.shared();
    private final Database database = couch.createDatabase();

    @TempDir
    private Path folder;

    private void put(String... documents) {
        database.put(Stream.of(documents).map(json -> json.replace('\'', '"')).toList());
    }

    private Run reload(Object output, String... more) {
        return Run.of(Stream.concat(Stream.of("reload"), Run.arguments(database, output, Stream.of(more)).stream())
                .toArray(String[]::new));
    }

    @ParameterizedTest
    @EnumSource(Dialect.class)
    void changedSettingsAreAppliedInPlace(Dialect dialect) throws SQLException {
        Warehouse copy = Warehouse.of(dialect, folder);
        put(
                "{'_id':'a','type':'order','n':1,'phone':'555'}",
                "{'_id':'b','n':2}",
                "{'_id':'c','n':3}",
                "{'_id':'purged'}");
        copy.once(database).succeeded();
        copy.rows(database, "CREATE VIEW mine AS SELECT id, n FROM {t}");
        copy.rows(database, "ALTER TABLE {t} ADD COLUMN note VARCHAR(9)");
        copy.rows(database, "UPDATE {t} SET note = 'kept'");
        database.purge("purged");
        String[] changed = {"--split", "type", "--query", "{\"n\":{\"$lt\":3}}", "--set", "exclude=phone"};

        copy.once(database, changed).failedWith(5, "couchflow reload");
        Run preview = reload(copy.output(), ObjectArrays.concat(changed, "--dry-run"));
        assertThat(preview.out())
                .contains(
                        "would write 2 rows and remove 2.",
                        "Changed settings: couchdb.selector, exclude, split.field.",
                        ".phone\" is dropped");
        assertThat(copy.rows(database, "SELECT id FROM mine")).hasSize(4);

        reload(copy.output(), changed).succeeded();
        assertThat(copy.rows(database, "SELECT id, note FROM {t}")).containsExactly("b|kept");
        assertThat(copy.rows(database, "SELECT id, n FROM mine")).containsExactly("b|2");
        assertThat(copy.rows(database, "SELECT * FROM {t}_order"))
                .singleElement()
                .asString()
                .doesNotContain("555");
        copy.once(database, changed).succeeded();
        copy.verify(database, changed).succeeded();
    }

    @Test
    void aRestoreStopsTheCopyUntilAReloadWhichWritesOnlyWhatDiffers() throws Exception {
        Warehouse copy = Warehouse.of(Dialect.SQLITE, folder);
        put("{'_id':'same'}", "{'_id':'older','n':1}");
        put("{'_id':'older','n':2}", "{'_id':'vanishes'}");
        copy.once(database).succeeded();
        database.drop();
        couch.createDatabase(database.name(), 2);
        put("{'_id':'same'}", "{'_id':'older','n':1}");

        copy.once(database).failedWith(3, "couchflow reload");
        assertThat(reload(copy.output(), "--dry-run").out()).contains("would write 1 row and remove 1.");
        assertThat(reload(copy.output()).err())
                .contains("1 written, and 1 removed")
                .doesNotContain("Changed");
        assertThat(copy.differences(database, null)).isEmpty();
        copy.once(database).succeeded();
    }

    @Test
    void aReloadTakesOffMasksAndKeptDeletesOnlyIfItNamesThem() throws SQLException {
        Warehouse copy = Warehouse.of(Dialect.SQLITE, folder);
        String[] options = {
            "--split=type", "--query={\"n\":1}", "--mask=phone", "--set=mask.key=" + "k".repeat(32), "--deletes=keep"
        };
        put("{'_id':'a','type':'x','n':1,'phone':'555'}", "{'_id':'b','type':'x','n':1}", "{'_id':'c','n':2}");
        copy.once(database, options).succeeded();
        database.delete("b");
        copy.once(database, options).succeeded();

        reload(copy.output()).failedWith(5, "deletes, mask, which");
        reload(copy.output(), "--dry-run").failedWith(5, "deletes=tombstone mask=");
        reload(folder.resolve("mistyped.db"), options).failedWith(5, "has made no copy");
        copy.once(database, options).succeeded();
        assertThat(copy.rows(database, "SELECT id FROM {t}_x ORDER BY id")).containsExactly("a", "b");

        reload(copy.output(), "--set=deletes=tombstone", "--set=mask=").succeeded();
        assertThat(copy.rows(database, "SELECT id, phone FROM {t} ORDER BY id")).containsExactly("a|555", "c|null");
        copy.once(database).succeeded();
    }

    @Test
    void aRaisedLimitOfColumnsIsAChangedSettingThatTheJavaApiReloads() throws Exception {
        Warehouse copy = Warehouse.of(Dialect.SQLITE, folder);
        put("{'_id':'a','x':1,'y':2,'z':3}");
        copy.once(database, "--set", "max.columns=1").succeeded();
        copy.once(database).failedWith(5, "max.columns \"1\"");

        try (Couchflow running = Couchflow.fromCouchDb(couch.urlWithCredentials(), database.name())
                .output(copy.output())
                .reload()
                .start()) {
            running.awaitCaughtUp(Launched.PATIENCE);
            assertThat(copy.rows(database, "SELECT x, y, z FROM {t}")).containsExactly("1|2|3");
        }
    }

    @Test
    void anOrdinaryRunFinishesAReloadThatWasCutShort() throws SQLException {
        Warehouse copy = Warehouse.of(Dialect.SQLITE, folder);
        put("{'_id':'a','type':'x'}", "{'_id':'b','type':'x'}");
        copy.once(database).succeeded();
        try (FaultProxy proxy = FaultProxy.start(couch.url())) {
            proxy.always(
                    request -> request.contains("/_changes") && !request.contains("since=0&"),
                    Fault.reply(400, "{\"error\":\"bad_request\"}", Map.of()));
            String url = couch.urlWithCredentials()
                    .replace(couch.url().substring(7), proxy.url().substring(7));
            assertThat(reload(copy.output(), "--url", url, "--split", "type", "--set", "batch.size=1")
                            .exitCode())
                    .isEqualTo(3);
        }
        assertThat(copy.rows(database, "SELECT id FROM {t}")).hasSize(1);

        copy.once(database).failedWith(5, "split.field");
        copy.verify(database).failedWith(5, "has not finished");
        assertThat(copy.once(database, "--split", "type").err()).contains("was not finished");
        assertThat(copy.differences(database, "type")).isEmpty();
        copy.verify(database).succeeded();
    }

    @Test
    void elasticsearchFollowsAPurgeAndAChangedSplit() {
        SearchCopy copy = new SearchCopy(database);
        String longId = "x:" + "é".repeat(400);
        put("{'_id':'x:a','type':'t'}", "{'_id':'y:b'}", "{'_id':'" + longId + "'}");
        copy.once("--split", "type").succeeded();
        database.purge("y:b", longId);

        copy.once("--split", "type").succeeded();
        copy.assertExact();
        reload(SearchCopy.SERVER.url(), "--set", "split.id.pattern=^(.):").succeeded();
        copy.assertExact();
    }
}
