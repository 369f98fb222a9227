// SPDX-License-Identifier: Apache-2.0
package io.couchflow.benchmarks;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Iterators;
import io.couchflow.testkit.Database;
import io.couchflow.testkit.Kafka;
import java.io.IOException;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/** A split of 20 types is loaded. While the copy is stopped, each document is rewritten or deleted, and then it resumes. */
final class UpdatesBenchmark implements Benchmark {
    private static final int TYPES = 20;
    private static final int BATCH = 2000;

    @Override
    public void run(Bench bench) throws Exception {
        DataSet data = DataSet.ofTypes(TYPES, bench.documents);
        Database database = bench.couch().server.createDatabase();
        Couch.write(database, data.documents().get());
        Cluster cluster = bench.cluster();
        Map<String, String> source = TopicBenchmarks.source(
                bench,
                Map.of(
                        "couchdb.databases", database.name(),
                        "split.field", data.split(),
                        "catalog.bootstrap.servers", Kafka.shared().bootstrapServers()));
        String prefix = cluster.newPrefix();
        try (BenchmarkTarget sqlite = new BenchmarkTarget("sqlite");
                BenchmarkTarget postgresql = new BenchmarkTarget("postgresql")) {
            Map<String, Bench.Timed> copies = new LinkedHashMap<>();
            for (BenchmarkTarget store : List.of(sqlite, postgresql)) {
                List<String> arguments =
                        CommandBenchmarks.arguments(bench, database, data, "--databaseType", store.type);
                copies.put(
                        store.type, () -> CommandBenchmarks.copy(Program.couchflow(), store, arguments, data.size()));
            }
            copies.put("connect", () -> cluster.time(prefix, source, "", () -> isCommitted(bench, prefix, database)));
            Map<String, Double> loads = new HashMap<>();
            for (Map.Entry<String, Bench.Timed> copy : copies.entrySet()) {
                loads.put(copy.getKey(), copy.getValue().seconds());
            }
            change(database, data);
            for (Map.Entry<String, Bench.Timed> copy : copies.entrySet()) {
                double load = requireNonNull(loads.get(copy.getKey()));
                double updates = copy.getValue().seconds();
                Bench.print(
                        "%-36s load %6.2f s   updates %6.2f s   %.2f of the load's rate",
                        "updates " + copy.getKey(), load, updates, load / updates);
            }
            Bench.print("%-36s %.2f records for each change", "", cluster.records(prefix) / (double) data.size() - 1);
        }
        database.drop();
    }

    /** Of every ten documents one is deleted, one changes its type, and eight change a value. */
    private static void change(Database database, DataSet data) {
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
