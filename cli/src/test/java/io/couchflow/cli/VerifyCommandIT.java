// SPDX-License-Identifier: Apache-2.0
package io.couchflow.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.couchflow.cli.console.ExitCode;
import io.couchflow.copy.Couchflow;
import io.couchflow.tables.flatten.RowKey;
import io.couchflow.testkit.AwkwardDocuments;
import io.couchflow.testkit.Churn;
import io.couchflow.testkit.CouchDb;
import io.couchflow.testkit.Database;
import io.couchflow.testkit.Dialect;
import io.couchflow.testkit.FaultProxy;
import io.couchflow.testkit.GatewayDatabase;
import io.couchflow.testkit.SyncGateway;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class VerifyCommandIT {
    private final CouchDb couch = CouchDb.shared();
    private final Database database = couch.createDatabase();

    @TempDir
    private Path folder;

    private Path file() {
        return folder.resolve("copy.sqlite");
    }

    private void put(String... documents) {
        database.put(Stream.of(documents).map(json -> json.replace('\'', '"')).toList());
    }

    private void copy(String... more) {
        Run.once(database, file(), more).succeeded();
    }

    private Verified verify(String... more) {
        return Verified.of(database, file(), more);
    }

    private void sql(String statement) {
        Run.rows(file(), database, statement);
    }

    @ParameterizedTest
    @EnumSource(Dialect.class)
    void findsEachKindOfFaultAmongAwkwardIdsAndRepairsThem(Dialect dialect) throws SQLException {
        Warehouse target = Warehouse.of(dialect, folder);
        AwkwardDocuments.load(database);
        target.once(database, "--split", "type").succeeded();
        Verified.of(database, target.output()).isClean(database.documents().size());

        AwkwardDocuments.edit(database);
        database.delete("nul␀");
        target.rows(database, "INSERT INTO {t}_drift (id, rev) SELECT id, rev FROM {t} WHERE id IN ('7', '007')");
        target.rows(database, "DELETE FROM {t} WHERE id = '007'");
        String[] faults =
                ("stale a,stale drift:1,stale drift:3,stale shrinks,stale moves,stale large,missing gone,extra A,"
                                + "extra goes,extra 😀,extra iiiiiiiiiiii,extra nul␀,duplicated 7,misplaced 007,extra "
                                + RowKey.of("nul␀").id().substring(0, 12))
                        .split(",", -1);
        Verified.of(database, target.output()).lists(faults);
        Verified.of(database, target.output(), "--repair").repaired(faults);

        Verified.of(database, target.output()).isClean(database.documents().size());
        assertThat(target.differences(database, "type")).isEmpty();
        assertThat(target.once(database, "--split", "type").err()).contains("after 0 changes");
    }

    @Test
    void readsNoBodiesAndChangesNothing() throws IOException {
        put("{'_id':'a','type':'x'}", "{'_id':'b'}", "{'_id':'_design/d'}");
        copy("--split", "type");
        database.delete("b");
        byte[] before = Files.readAllBytes(file());
        try (FaultProxy proxy = FaultProxy.start(couch.url())) {
            verify("--url", through(proxy)).lists("extra b");
            assertThat(proxy.requests())
                    .anyMatch(request -> request.contains("_changes"))
                    .noneMatch(request -> request.contains("include_docs"));
        }
        assertThat(file()).hasBinaryContent(before);
    }

    @Test
    void aChangeThatLandsAfterTheFirstLookIsNoFault() throws Exception {
        put("{'_id':'a'}", "{'_id':'b'}");
        copy("--split", "type");
        put("{'_id':'a','type':'new'}", "{'_id':'c'}");
        database.delete("b");
        try (FaultProxy proxy = FaultProxy.start(couch.url())) {
            Future<Verified> verified =
                    CompletableFuture.supplyAsync(() -> verify("--url", through(proxy), "--wait", "1m"));
            await().atMost(Duration.ofMinutes(1))
                    .until(() -> proxy.requests().stream()
                                    .filter(request -> request.contains("_changes"))
                                    .count()
                            > 4);
            put("{'_id':'c','again':true}");
            copy("--split", "type");
            verified.get().isClean(2);
        }
    }

    @Test
    void besideALiveCopyOfABusyDatabaseItIsCleanAndRepairIsRefused() throws Exception {
        try (Churn unused = new Churn(database, 7);
                Couchflow live = Couchflow.fromCouchDb(couch.urlWithCredentials(), database.name())
                        .output(file().toString())
                        .split("type")
                        .start()) {
            live.awaitCaughtUp(Duration.ofMinutes(1));
            for (int i = 0; i < 10; i++) {
                verify("--wait", "1m").run().succeeded();
            }
            verify("--repair").run().failedWith(ExitCode.REFUSED, "Another run is copying");
        }
    }

    @Test
    void repairsAPurgeAndADatabaseThatLostItsPast() {
        put("{'_id':'a'}", "{'_id':'b'}", "{'_id':'purged'}");
        put("{'_id':'a','n':2}");
        copy();
        String rev = database.documents().get("purged").path("_rev").asText();
        couch.request("POST", database.path() + "/_purge", Map.of("purged", List.of(rev)));
        verify("--repair").repaired("extra purged");

        database.drop();
        couch.createDatabase(database.name(), 2);
        put("{'_id':'a'}", "{'_id':'c'}");
        verify("--repair").repaired("stale a", "extra b", "missing c");
        put("{'_id':'d'}");
        assertThat(Run.once(database, file()).err()).contains("after 1 change ");
        verify().isClean(3);
    }

    @Test
    void aRepairKeepsTheViewsOfAMetaschemaThatItWasNotGiven() throws IOException {
        Path metaschema =
                Files.writeString(folder.resolve("views.json"), "{\"tables\":{\"sales\":{\"member\":\"total\"}}}");
        put("{'_id':'a','total':1}");
        copy("--metaschema", metaschema.toString());
        put("{'_id':'b','total':2,'new':true}");
        verify("--repair").repaired("missing b");
        assertThat(Run.rows(file(), database, "SELECT sum(total) FROM {t}_sales"))
                .containsExactly("3");
    }

    @Test
    void followsTheSelectorAndRefusesAnother() {
        String query = "{\"keep\":true}";
        put("{'_id':'a','keep':true}", "{'_id':'b','keep':true}", "{'_id':'c'}");
        copy("--query", query);
        verify("--query", query).isClean(2);
        verify().run().failedWith(ExitCode.REFUSED, "made with another couchdb.selector");
        verify("--query", query, "--split", "keep").run().failedWith(ExitCode.REFUSED, "made with split.field unset");
        verify("--query", query, "--set", "couchdb.include.design.docs=true")
                .run()
                .failedWith(ExitCode.REFUSED, "couchdb.include.*");
        verify("--query", query, "--set", "couchdb.include.design.docs=true", "--repair")
                .run()
                .failedWith(ExitCode.REFUSED, "couchdb.include.*");

        put("{'_id':'b'}", "{'_id':'c','keep':true}");
        verify("--query", query, "--repair").repaired("extra b", "missing c");
        put("{'_id':'c'}");
        copy("--query", query);
        verify("--query", query).isClean(1);
    }

    @Test
    void aViewsRowsAreComparedByTheirDocumentsRevisions() {
        put("{'_id':'_design/d','views':{'v':{'map':'function(d){if(d.n)emit(d._id,{twice:2*d.n})}'}}}");
        put("{'_id':'a','n':1}", "{'_id':'b','n':2}", "{'_id':'silent'}");
        copy("--view", "d/v");
        verify().isClean(2);
        put("{'_id':'a','n':5}", "{'_id':'b'}");
        verify("--repair").repaired("stale a", "extra b");
        assertThat(Run.rows(file(), database, "SELECT id, twice FROM {t}")).containsExactly("a|10");
    }

    @Test
    void aTransformMayDropDocumentsAndChooseTheirTables() throws IOException {
        String script = Files.writeString(
                        folder.resolve("tidy.js"),
                        "module.exports = doc => doc.hide ? null : {kind: doc.n > 1 ? 'big' : 'small'}")
                .toString();
        put("{'_id':'a','n':1}", "{'_id':'b','n':2}", "{'_id':'c','hide':true}");
        copy("--transform", script, "--split", "kind");
        verify("--transform", script).isClean(2);
        verify().run().failedWith(ExitCode.REFUSED, "made with another transform option");
        put("{'_id':'a','n':5}", "{'_id':'b','hide':true}", "{'_id':'c'}");
        verify("--transform", script, "--repair").repaired("stale a", "extra b", "missing c");
        verify("--transform", script).isClean(2);
        assertThat(Run.rows(file(), database, "SELECT id FROM {t}_big")).containsExactly("a");
    }

    @Test
    void eachOfSeveralDatabasesIsComparedAsItWasCopied() {
        Database other = couch.createDatabase();
        other.put("{\"_id\":\"x:1\"}", "{\"_id\":\"y:1\"}");
        Run.once(other, file(), "--set", "split.id.pattern=^(.):").succeeded();
        put("{'_id':'x:1'}");
        verify("--db", other.name()).lists("missing x:1");
        verify("--db", other.name(), "--repair").run().failedWith(ExitCode.REFUSED, "no copy of");
        copy();
        verify("--db", other.name()).isClean(3);

        Run.rows(file(), other, "INSERT INTO {t}_y (id, rev) SELECT id, rev FROM {t}_x");
        Run.rows(file(), other, "DELETE FROM {t}_x");
        verify("--db", other.name(), "--repair").repaired("misplaced x:1");
        verify("--db", other.name()).isClean(3);
    }

    @Test
    void aDroppedTableIsMissingAllItsRowsAndTheListIsCut() {
        database.put(IntStream.range(0, 150)
                .mapToObj(i -> "{\"_id\":\"" + i + "\\u001b\\u202e\"}")
                .toList());
        copy();
        sql("DROP TABLE {t}");
        Run run = verify().run();
        assertThat(run.out()).hasLineCount(102).contains("\"0\\u001B\\u202e\"", "50 more", "150 missing.");
        assertThat(run.err()).contains("lacks the table " + database.name());
        assertThat(verify("--all").run().out()).hasLineCount(151);
    }

    @Test
    void theCopysOwnFlagsAreTakenWithAWarning() {
        database.put("{\"_id\":\"a\"}");
        copy();
        Verified verified = verify("--once", "--verbose");
        verified.isClean(1);
        assertThat(verified.run().err().lines())
                .containsExactly(
                        "--once is for the copy, and does nothing in verify.",
                        "--verbose is for the copy, and does nothing in verify.");
    }

    @Test
    void mistakesAreNamedAndMakeNoFile() throws IOException {
        verify().run().failedWith(ExitCode.TARGET, "there is no such file");
        verify("--repair").run().failedWith(ExitCode.TARGET, "there is no such file");
        assertThat(verify("--repair", "--wait", "1s").run().err()).contains("does nothing with --repair");
        verify("--wait", "soon").run().failedWith(ExitCode.USAGE, "--wait");
        verify("--set", "couchdb.since=now").run().failedWith(ExitCode.USAGE, "whole databases");
        assertThat(folder).isEmptyDirectory();
        Files.createFile(file());
        verify().run().failedWith(ExitCode.REFUSED, "no copy of");
        assertThat(file()).isEmptyFile();
    }

    @Test
    void comparesWhatASyncGatewayShowsInTheCopysChannels() {
        SyncGateway gateway = SyncGateway.shared();
        try (GatewayDatabase db = gateway.createDatabase()) {
            db.grant("red", "blue");
            Stream.of("kept", "changed", "removed").forEach(id -> db.put(id, "red"));
            db.put("other", "blue");
            String url =
                    gateway.url().replace("://", "://" + GatewayDatabase.USER + ":" + GatewayDatabase.PASSWORD + "@");
            List<String> usual =
                    List.of("--sync-gateway", "--url", url, "--db", db.name(), "--output", file().toString());
            String[] copy = with(usual, "--once", "--channels", "red").toArray(String[]::new);
            Run.of(copy).succeeded();
            db.put("changed", "red");
            db.put("removed", "blue");
            Verified.of(with(usual, "--repair")).repaired("stale changed", "extra removed");
            db.delete("kept");
            Run.of(copy).succeeded();
            Verified.of(usual).isClean(1);
        }
    }

    private static List<String> with(List<String> usual, String... more) {
        return Stream.concat(usual.stream(), Stream.of(more)).toList();
    }

    private String through(FaultProxy proxy) {
        return proxy.url().replace("://", "://" + couch.username() + ":" + couch.password() + "@");
    }
}
