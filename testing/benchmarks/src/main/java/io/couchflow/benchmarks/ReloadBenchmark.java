// SPDX-License-Identifier: Apache-2.0
package io.couchflow.benchmarks;

import static com.google.common.base.Preconditions.checkState;

import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;

/** {@code ./couchflow reload} when one row in a hundred differs, and when every row is written again. */
final class ReloadBenchmark implements Benchmark {
    @Override
    public void run(Bench bench) throws Exception {
        for (DataSet data : bench.allDataSets()) {
            for (String type : bench.options.targets) {
                try (BenchmarkTarget store = new BenchmarkTarget(type)) {
                    run(bench, data, store);
                }
            }
        }
    }

    private static void run(Bench bench, DataSet data, BenchmarkTarget store) throws Exception {
        List<String> arguments = CommandBenchmarks.arguments(bench, data, store.type, List.of());
        Program ours = Program.couchflow();
        CommandBenchmarks.copy(ours, store, arguments, data.size());
        arguments.add(0, "reload");
        List<String> rewrite =
                Stream.concat(arguments.stream(), Stream.of("--rewrite")).toList();
        bench.inRounds(() -> {
            bench.compare("reload " + store.type + " " + data, bench.drain(data), ours, () -> {
                // A revision is a hash, so this picks 3 in 256.
                long outdated = store.update(
                        "benchmark", "SET rev = '0-0' WHERE rev LIKE '%00' OR rev LIKE '%11' OR rev LIKE '%22'");
                checkState(outdated > 0, "No row was made to differ.");
                return ours.run(store, arguments, written(outdated));
            });
            bench.compare(
                    "rewrite " + store.type + " " + data,
                    bench.drain(data),
                    ours,
                    () -> ours.run(store, rewrite, written(data.size())));
        });
    }

    private static String written(long rows) {
        return String.format(Locale.ROOT, ": %,d written", rows);
    }
}
