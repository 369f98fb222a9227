// SPDX-License-Identifier: Apache-2.0
package io.couchflow.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.collect.ImmutableMap;
import io.couchflow.copy.CopyPlan;
import io.couchflow.copy.CopyRun;
import io.couchflow.copy.Destinations;
import io.couchflow.feed.ChangePage;
import io.couchflow.feed.Reconciliation;
import io.couchflow.feed.SourceType;
import io.couchflow.json.JsonTree;
import io.couchflow.testkit.CouchDb;
import io.couchflow.testkit.CouchDbClient;
import io.couchflow.testkit.CouchDbCluster;
import io.couchflow.testkit.Database;
import io.couchflow.testkit.Dialect;
import io.couchflow.testkit.RecordedCopy;
import java.nio.file.Path;
import java.sql.Connection;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Mixes writes, purges, restores, changes of settings and reloads that are cut short. The seed decides them, but not how
 * they interleave. {@code -Dcouchflow.slow=true} runs many seeds, on every SQL database.
 */
class ReloadChurnIT {
    private static final boolean SLOW = Boolean.getBoolean("couchflow.slow");
    private static final int ROUNDS = SLOW ? 12 : 3;

    /** Two of them are stored under another id. */
    private static final List<String> IDS = Stream.concat(
                    IntStream.range(0, 40).mapToObj(i -> "k" + i % 3 + ":" + i),
                    Stream.of("k0:" + "long".repeat(200), "k1:\0"))
            .toList();

    private enum Event {
        PURGE,
        RESTORE,
        SETTINGS
    }

    /** @param split the field that tells each document's table, or null */
    private record Settings(Map<String, String> given, String split) {
        static Settings random(Random random) {
            Map<String, String> given = new HashMap<>();
            String split = Arrays.asList(null, "type", "kind").get(random.nextInt(3));
            if (split != null) {
                given.putAll(
                        split.equals("type") ? Map.of("split.field", "type") : Map.of("split.id.pattern", "^(k.):"));
            }
            if (random.nextBoolean()) {
                given.put("couchdb.selector", "{\"on\":true}");
            }
            if (random.nextBoolean()) {
                given.put("exclude", "secret");
            }
            return new Settings(given, split);
        }

        Map<String, JsonNode> expected(Database database) {
            Map<String, JsonNode> documents = database.documents();
            documents
                    .values()
                    .removeIf(document -> given.containsKey("couchdb.selector")
                            && !document.path("on").asBoolean());
            documents.values().forEach(document -> ((ObjectNode) document).remove(given.getOrDefault("exclude", "")));
            return documents;
        }
    }

    @TempDir
    private Path folder;

    private Random random;
    private CouchDbClient server;
    private Database database;
    private Warehouse copy;
    private Settings settings;
    private boolean live = true;

    static Stream<Arguments> runs() {
        return IntStream.range(0, SLOW ? 12 : 2)
                .mapToObj(i -> Arguments.of(
                        Long.getLong("reload.seed", 1) + i,
                        i % 2 == 1,
                        SLOW ? List.of(Dialect.values()).get(i % 3) : Dialect.SQLITE));
    }

    @ParameterizedTest
    @MethodSource("runs")
    void theCopyEndsExact(long seed, boolean onCluster, Dialect dialect) throws Exception {
        random = new Random(seed);
        server = onCluster ? CouchDbCluster.shared() : CouchDb.shared();
        database = server.createDatabase();
        copy = Warehouse.of(dialect, folder);
        settings = Settings.random(random);
        write(30);
        run(null, Integer.MAX_VALUE);

        for (int round = 0; round < ROUNDS; round++) {
            Event event = List.of(Event.values()).get(round < 3 ? round : random.nextInt(3));
            String backup = backUp();
            write(15);
            run(null, Integer.MAX_VALUE);
            // Each kind also meets a purge, and ids that are used again.
            database.purge(someIds(4).toArray(String[]::new));
            settle();
            write(5);
            if (event == Event.RESTORE) {
                restore(backup);
            } else if (event == Event.SETTINGS) {
                settings = Settings.random(random);
            }
            Reconciliation reload = event == Event.PURGE ? null : Reconciliation.DIFFERENCES;
            for (int cuts = random.nextInt(1, 3); cuts > 0; cuts--) {
                run(reload, random.nextInt(1, 8));
                reload = random.nextBoolean() ? reload : null;
            }
            run(reload, Integer.MAX_VALUE);
            live = false;
            run(null, Integer.MAX_VALUE);
            live = true;

            try (Connection connection = copy.connect()) {
                assertThat(RecordedCopy.of(connection).differences(settings.expected(database), settings.split()))
                        .as("round %d, %s, under %s", round, event, settings)
                        .isEmpty();
            }
        }
    }

    /** Ends on catching up, or after some pages with all that it has read ahead lost. Documents change meanwhile. */
    private void run(Reconciliation reload, int pages) throws InterruptedException {
        Map<String, String> all = new HashMap<>(settings.given());
        all.putAll(Map.of(
                "couchdb.url", server.urlWithCredentials(), "couchdb.databases", database.name(), "batch.size", "12"));
        AtomicInteger written = new AtomicInteger();
        CopyRun.Listener listener = new CopyRun.Listener() {
            @Override
            public void wrote(ChangePage page) {
                if (written.incrementAndGet() == 2 && live) {
                    write(3);
                }
            }

            @Override
            public void warn(String line) {}
        };
        new CopyRun(
                        CopyPlan.of(SourceType.named("couchdb"), all, null),
                        Destinations.of("", copy.output(), Map.of()),
                        new CopyRun.Mode(false, true, reload, false),
                        listener)
                .run(() -> written.get() >= pages);
        settle();
    }

    private List<String> someIds(int count) {
        return random.ints(0, IDS.size())
                .distinct()
                .limit(count)
                .mapToObj(IDS::get)
                .toList();
    }

    private void write(int count) {
        List<String> ids = someIds(count);
        database.put(ids.stream()
                .map(id -> new JsonTree(ImmutableMap.of(
                        "_id",
                        id,
                        "kind",
                        id.substring(0, 2),
                        "type",
                        "t" + random.nextInt(3),
                        "on",
                        random.nextInt(3) > 0,
                        "secret",
                        random.nextInt())))
                .map(document -> new String(document.toJson(), UTF_8))
                .toList());
        settle();
        database.delete(ids.subList(0, count / 5).toArray(String[]::new));
        settle();
    }

    private void settle() {
        if (server instanceof CouchDbCluster cluster) {
            cluster.awaitConvergence(database);
        }
    }

    private String backUp() {
        return server.request("GET", database.path() + "/_changes?include_docs=true", null).findValues("doc").stream()
                .map(JsonNode::toString)
                .collect(joining(","));
    }

    private void restore(String backup) {
        database.drop();
        server.createDatabase(database.name(), 2).replicate(backup);
        settle();
    }
}
