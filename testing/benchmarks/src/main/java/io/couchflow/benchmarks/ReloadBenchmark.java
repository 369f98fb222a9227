// SPDX-License-Identifier: Apache-2.0
package io.couchflow.benchmarks;

import java.util.List;
import java.util.Locale;

/** {@code ./couchflow reload} when one row in a hundred differs, and when every row is written again. */
final class ReloadBenchmark implements Benchmark {
    @Override
    public void run(Bench bench) throws Exception {
        for (DataSet data : bench.dataSets()) {
            for (String type : bench.options.targets) {
                try (BenchmarkTarget store = new BenchmarkTarget(type)) {
                    run(bench, data, store);
                }
            }
        }
    }

    private static void run(Bench bench, DataSet data, BenchmarkTarget store) throws Exception {
        List<String> arguments =
                CommandBenchmarks.arguments(bench, bench.couch().database(data), data, "--databaseType", store.type);
        CommandBenchmarks.copy(Program.couchflow(), store, arguments, data.size());
        arguments.add(0, "reload");
        Program reload = Program.couchflow();
        bench.compare("reload " + store.type + " " + data, bench.couch().drain(data), () -> {
            // A revision is a hash, so this picks 3 in 256.
            long outdated = store.update(
                    "benchmark", "SET rev = '0-0' WHERE rev LIKE '%00' OR rev LIKE '%11' OR rev LIKE '%22'");
            return reload.run(store, arguments, String.format(Locale.ROOT, ": %,d written", outdated));
        });
        reload.printPeak();

        arguments.add("--rewrite");
        Program rewrite = Program.couchflow();
        bench.compare(
                "rewrite " + store.type + " " + data,
                bench.couch().drain(data),
                () -> rewrite.run(store, arguments, String.format(Locale.ROOT, ": %,d written", data.size())));
        rewrite.printPeak();
    }
}
