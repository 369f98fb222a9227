// SPDX-License-Identifier: Apache-2.0
package io.couchflow.cli;

import static io.couchflow.cli.SearchCopy.SERVER;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import io.couchflow.copy.Checkpoint;
import io.couchflow.copy.CopyPlan;
import io.couchflow.copy.Target;
import io.couchflow.copy.elastic.ElasticDestination;
import io.couchflow.feed.Change;
import io.couchflow.feed.ChangePage;
import io.couchflow.feed.Position;
import io.couchflow.feed.SourceType;
import io.couchflow.testkit.CouchDb;
import io.couchflow.testkit.Database;
import io.couchflow.testkit.Fault;
import io.couchflow.testkit.FaultProxy;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What the command may change in a real Elasticsearch, and which run may. */
class ElasticOwnershipIT {
    private final SearchCopy copy = new SearchCopy();
    private final Database database = copy.database;
    private final String path = "/" + copy.index();

    @BeforeEach
    void fill() {
        database.put("{\"_id\":\"a\",\"type\":\"x\"}");
    }

    @Test
    void aChangedShapeNeedsAResetWhichDropsOnlyThatDatabasesIndices() {
        SearchCopy other = new SearchCopy();
        other.database.put("{\"_id\":\"b\"}");
        other.once().succeeded();
        copy.once("--split", "type").succeeded();
        SERVER.request("PUT", path + "_mine/_doc/1", "{}");

        copy.once().failedWith("were made with");
        copy.once("--reset").succeeded();

        assertThat(SERVER.request("GET", path + "*", null).fieldNames())
                .toIterable()
                .containsExactlyInAnyOrder(copy.index(), copy.index() + "_mine");
        copy.assertExact();
        other.assertExact();
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void anIndexOrAliasOfTheSameNameIsLeftAlone(boolean alias) {
        String index = path + (alias ? "_real" : "");
        SERVER.request("PUT", index, alias ? Map.of("aliases", Map.of(copy.index(), Map.of())) : Map.of());
        SERVER.request("PUT", index + "/_doc/mine", "{}");
        JsonNode before = SERVER.request("GET", index, null);

        copy.once().failedWith("that Couchflow did not make");
        copy.once("--reset").failedWith("that Couchflow did not make");

        assertThat(SERVER.request("GET", index, null)).isEqualTo(before);
        assertThat(SERVER.documents(copy.index())).containsOnlyKeys("mine");
    }

    @Test
    void aDroppedIndexIsNoticedAndNotMadeAgain() {
        copy.once().succeeded();
        for (Change change : List.of(put("b"), new Change("a", "2-a", null, null))) {
            try (Target target = open()) {
                Position at = adopt(target);
                target.write(page(at, put("c")));
                SERVER.request("DELETE", path, null);
                assertThatThrownBy(() -> target.write(page(at, change))).hasMessageContaining("has been dropped");
            }
            assertThat(SERVER.request("GET", "/*" + copy.index() + "*", null)).isEmpty();
            copy.once().failedWith("has been dropped");
            copy.once("--reset").succeeded();
            copy.assertExact();
        }
    }

    @Test
    void aSecondRunIsRefusedUntilTheFirstIsKilled(@TempDir Path folder) throws Exception {
        Path log = folder.resolve("log");
        // Runs find each other's lock files in a shared temporary folder.
        List<String> command = new ArrayList<>(ChildJvm.command(Path.of(System.getProperty("java.io.tmpdir"))));
        command.addAll(copy.arguments(SERVER.url()));
        Process first = new ProcessBuilder(command)
                .redirectErrorStream(true)
                .redirectOutput(log.toFile())
                .start();
        try {
            await().atMost(Duration.ofMinutes(2))
                    .until(() -> Files.readString(log).contains("Following"));
            copy.once("--reset").failedWith("Another run is copying");
        } finally {
            first.destroyForcibly().waitFor();
        }
        database.put("{\"_id\":\"b\"}");

        try (FaultProxy proxy = FaultProxy.start(SERVER.url())) {
            copy.onceThrough(proxy.url()).succeeded();
            assertThat(proxy.requests())
                    .as("no waiting for the dead run's silence")
                    .filteredOn(request -> request.contains("_mget"))
                    .hasSizeLessThan(10);
        }
        copy.assertExact();
    }

    @Test
    void aRunOnAnotherMachineIsReplacedOnceItFallsSilent() {
        copy.once().succeeded();
        String run = UUID.randomUUID().toString();
        SERVER.request("PUT", "/couchflow_state/_doc/run:" + run, Map.of("version", "1"));
        SERVER.request("POST", "/couchflow_state/_update/database:" + copy.index(), Map.of("doc", Map.of("run", run)));

        try (FaultProxy proxy = FaultProxy.start(SERVER.url())) {
            // It reads the catalog, the database's record, and then the other run's beats.
            JsonNode record = SERVER.request("GET", "/couchflow_state/_doc/database:" + copy.index(), null);
            List<String> answers = new ArrayList<>(List.of("", record.toString()));
            IntStream.range(0, 3)
                    .forEach(beat ->
                            answers.add("{\"found\":true,\"_seq_no\":" + beat + ",\"_source\":{\"version\":\"1\"}}"));
            answers.forEach(answer -> proxy.inject(
                    request -> request.contains("_mget"), Fault.reply(200, "{\"docs\":[" + answer + "]}", Map.of())));
            copy.onceThrough(proxy.url()).failedWith("Another run is copying");
        }
        database.put("{\"_id\":\"b\"}");
        copy.once().succeeded();
        copy.assertExact();
    }

    @Test
    void whatAReplacedRunStillSendsChangesNothing() {
        copy.once().succeeded();
        try (Target stalled = open()) {
            Position at = adopt(stalled);
            stalled.write(page(at, put("a")));
            long version = SERVER.request("GET", path + "/_doc/a", null)
                    .get("_version")
                    .asLong();
            JsonNode record = SERVER.request("GET", "/couchflow_state/_doc/database:" + copy.index(), null);
            JsonNode unclaimed = SearchCopy.parse("{\"doc\":{\"run\":\"" + UUID.randomUUID() + "\"}}");
            SERVER.request(
                    "POST", "/couchflow_state/_update/" + record.get("_id").asText(), unclaimed);
            database.delete("a");
            copy.once().succeeded();

            assertThatThrownBy(() -> stalled.write(page(at, put("late")))).hasMessageContaining("another run");
            // As a request would that had passed the alias before it was taken away.
            assertThatThrownBy(() ->
                            SERVER.request("PUT", path + "/_doc/a?version_type=external_gte&version=" + version, "{}"))
                    .hasMessageContaining("version_conflict");
        }
        copy.assertExact();
    }

    private Target open() {
        Map<String, String> settings =
                Map.of("couchdb.url", CouchDb.shared().url(), "couchdb.databases", database.name());
        return ElasticDestination.of(SERVER.url(), Map.of())
                .open(CopyPlan.of(SourceType.named("couchdb"), settings, null), line -> {});
    }

    private Position adopt(Target target) {
        Checkpoint stored = target.adopt(Set.of(database.name()), Set.of()).get(database.name());
        return stored == null ? null : stored.position();
    }

    private ChangePage page(Position at, Change change) {
        return new ChangePage(database.name(), at, at, List.of(change), false, 0);
    }

    private static Change put(String id) {
        return new Change(id, "1-a", "{}".getBytes(UTF_8), null);
    }
}
