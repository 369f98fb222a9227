// SPDX-License-Identifier: Apache-2.0
package io.couchflow.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.couchflow.testkit.CouchDbCluster;
import io.couchflow.testkit.Database;
import io.couchflow.testkit.Fault;
import io.couchflow.testkit.FaultProxy;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Repairs on a real cluster. The copy follows node 1, and node 0 is behind by one revision of {@code a} and all of {@code b}. */
class ClusterRepairIT {
    private final CouchDbCluster cluster = CouchDbCluster.shared();
    private final Database database = cluster.createDatabase();

    @AutoClose
    private final FaultProxy proxy = FaultProxy.start(cluster.url());

    @TempDir
    private Path folder;

    @BeforeEach
    void letOneNodeFallBehind() {
        // Where only reads are allowed, no majority can be asked for, and so a lone replica can remove a row.
        proxy.always(request -> request.contains("_bulk_docs"), Fault.reply(403, "", Map.of()));
        database.replicate("{\"_id\":\"a\",\"_rev\":\"1-a\",\"n\":1}");
        cluster.awaitConvergence(database);
        cluster.holdLag();
        for (int node : List.of(1, 2)) {
            cluster.node(node)
                    .replica(database)
                    .deliver(
                            "{\"_id\":\"a\",\"n\":2,\"_revisions\":{\"start\":2,\"ids\":[\"b\",\"a\"]}}",
                            "{\"_id\":\"b\",\"_rev\":\"1-a\",\"n\":3}");
        }
    }

    @AfterEach
    void endLag() {
        cluster.endLag();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {"couchdb.selector=", "couchdb.selector={\"n\":{\"$gt\":0}}", "couchdb.include.conflicts=true"})
    void aRepairFromAReplicaThatIsBehindGoesOnFromThatReplica(String setting) {
        cluster.answeringAlone(1, () -> run("--once", "--set", setting).succeeded());
        cluster.answeringAlone(
                0, () -> run("verify", "--repair", "--set", setting).succeeded());
        assertThat(rowsAfterConvergence("--set", setting)).containsExactly("a|2", "b|3");
    }

    @Test
    void aRepairRemovesNoRowWithoutAMajority() {
        proxy.clear();
        cluster.answeringAlone(1, () -> run("--once").succeeded());
        cluster.answeringAlone(0, () -> {
            Run repair = run("verify", "--repair", "--set", "retry.timeout=1s");
            assertThat(repair.exitCode()).isNotZero();
            assertThat(repair.err()).contains("Fewer than a majority");
        });
        assertThat(rows()).contains("b|3");
        assertThat(rowsAfterConvergence()).containsExactly("a|2", "b|3");
    }

    @Test
    void aReloadWritesTheRevisionsThatItListedAndListsOnlyOnce() {
        cluster.answeringAlone(0, () -> run("--once").succeeded());
        int before = proxy.requests().size();
        cluster.answeringAlone(1, () -> run("reload").succeeded());
        assertThat(rows()).containsExactly("a|2", "b|3");
        assertThat(proxy.requests().stream().skip(before).filter(request -> request.contains("since=0")))
                .hasSize(1);
    }

    @Test
    void aRunAfterARepairThatWasCutShortRestoresWhatThatRemoved() {
        cluster.answeringAlone(1, () -> run("--once").succeeded());
        proxy.always(
                request -> request.contains("attachments="), Fault.reply(400, "{\"error\":\"bad_request\"}", Map.of()));
        cluster.answeringAlone(
                0, () -> assertThat(run("verify", "--repair").exitCode()).isNotZero());
        assertThat(rows()).containsExactly("a|2");
        proxy.clear();
        assertThat(rowsAfterConvergence()).containsExactly("a|2", "b|3");
    }

    private Run run(String... arguments) {
        String url = cluster.urlWithCredentials()
                .replace(cluster.url().substring(7), proxy.url().substring(7));
        return Run.of(Stream.concat(
                        Stream.of(arguments),
                        Stream.of("--url", url, "--db", database.name(), "--output", file().toString()))
                .toArray(String[]::new));
    }

    private List<String> rowsAfterConvergence(String... options) {
        cluster.endLag();
        cluster.awaitConvergence(database);
        run(Stream.concat(Stream.of("--once"), Stream.of(options)).toArray(String[]::new))
                .succeeded();
        return rows();
    }

    private List<String> rows() {
        return Run.rows(file(), database, "SELECT id, n FROM {t} ORDER BY id");
    }

    private Path file() {
        return folder.resolve("copy.sqlite");
    }
}
