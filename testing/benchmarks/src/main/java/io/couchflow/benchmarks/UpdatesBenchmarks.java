// SPDX-License-Identifier: Apache-2.0
package io.couchflow.benchmarks;

import com.google.common.collect.Iterators;
import com.google.common.io.Closer;
import io.couchflow.benchmarks.Figures.Figure;
import io.couchflow.testkit.Database;
import io.couchflow.testkit.Kafka;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/** A split of 20 types is loaded. While the copy is stopped, each document is rewritten or deleted, and then it resumes. */
final class UpdatesBenchmarks implements AutoCloseable {
    private static final int TYPES = 20;
    private static final int BATCH = 2000;

    private record Loaded(String label, Bench.Timed copy, double seconds) {}

    private final Bench bench;
    private final DataSet data;
    private final Database database;
    private final List<Loaded> copies = new ArrayList<>();

    private UpdatesBenchmarks(Bench bench) {
        this.bench = bench;
        data = DataSet.ofTypes(TYPES, bench.documents);
        database = bench.couch().server.createDatabase();
        Couch.write(database, data.documents().get());
    }

    static void command(Bench bench) throws Exception {
        try (UpdatesBenchmarks updates = new UpdatesBenchmarks(bench);
                Closer stores = Closer.create()) {
            bench.inRounds(() -> {
                for (String type : bench.options.targets) {
                    BenchmarkTarget store = stores.register(new BenchmarkTarget(type));
                    List<String> arguments =
                            CommandBenchmarks.arguments(bench, updates.database, updates.data, "--databaseType", type);
                    updates.load(
                            type, () -> CommandBenchmarks.copy(Program.couchflow(), store, arguments, bench.documents));
                }
            });
            updates.changeAndResume();
        }
    }

    static void topics(Bench bench) throws Exception {
        try (UpdatesBenchmarks updates = new UpdatesBenchmarks(bench)) {
            Cluster cluster = bench.cluster();
            Map<String, String> source = TopicBenchmarks.source(
                    bench,
                    Map.of(
                            "couchdb.databases", updates.database.name(),
                            "split.field", updates.data.split(),
                            "catalog.bootstrap.servers", Kafka.shared().bootstrapServers()));
            List<String> prefixes = new ArrayList<>();
            bench.inRounds(() -> {
                String prefix = cluster.newPrefix();
                prefixes.add(prefix);
                updates.load(
                        "topics",
                        () -> cluster.time(prefix, source, "", () -> isCommitted(bench, prefix, updates.database)));
            });
            updates.changeAndResume();
            for (String prefix : prefixes) {
                double each = cluster.records(prefix) / (double) bench.documents - 1;
                bench.figures.add("updates topics", new Figure("%.2f records for each change", each));
            }
        }
    }

    private void load(String target, Bench.Timed copy) throws Exception {
        copies.add(new Loaded("updates " + target, copy, copy.seconds()));
    }

    /** Changing the documents takes longer than copying them, so it is done once, for the copies of all rounds. */
    private void changeAndResume() throws Exception {
        change();
        for (Loaded loaded : copies) {
            double seconds = loaded.copy().seconds();
            bench.figures.add(
                    loaded.label(),
                    new Figure("load %.2f s", loaded.seconds()),
                    new Figure("updates %.2f s", seconds),
                    new Figure("%.2f of the load's rate", loaded.seconds() / seconds));
        }
    }

    @Override
    public void close() {
        database.drop();
    }

    /** Of every ten documents one is deleted, one changes its type, and eight change a value. */
    private void change() {
        Iterators.partition(data.documents().get().iterator(), BATCH).forEachRemaining(batch -> {
            int tenth = batch.size() / 10;
            database.put(IntStream.range(0, batch.size() - tenth)
                    .mapToObj(i -> i < tenth
                            ? batch.get(i).replaceFirst("\"t\\d+\"", "\"t0\"")
                            : batch.get(i).replace("number", "no."))
                    .toList());
            database.delete(batch.stream()
                    .skip(batch.size() - tenth)
                    .map(json -> json.replaceFirst(".*?:\"(d\\d+).*", "$1"))
                    .toArray(String[]::new));
        });
    }

    private static boolean isCommitted(Bench bench, String connector, Database database) throws IOException {
        String end = bench.couch()
                .server
                .request("GET", database.path(), null)
                .path("update_seq")
                .asText();
        return bench
                .cluster()
                .worker
                .request("GET", "/connectors/" + connector + "/offsets", null)
                .body()
                .findValuesAsText("seq")
                .stream()
                .anyMatch(seq -> seq.startsWith(end.substring(0, end.indexOf('-') + 1)));
    }
}
