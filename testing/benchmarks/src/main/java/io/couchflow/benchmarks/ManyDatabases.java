// SPDX-License-Identifier: Apache-2.0
package io.couchflow.benchmarks;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.couchflow.testkit.SampleDocuments;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.IntStream;

/** A database for each user, all into one table or topic. The baseline is one curl that reads their feeds in turn. */
final class ManyDatabases {
    private final Couch couch;
    private final int count;
    private final int each;
    private final String stem;

    private ManyDatabases(Bench bench) {
        couch = bench.couch();
        count = bench.options.databases;
        each = Math.max(1, bench.documents / count);
        stem = "benchmark-" + count + "x" + each + "-";
    }

    static void intoOneTable(Bench bench) throws Exception {
        ManyDatabases all = load(bench);
        Program ours = Program.couchflow();
        bench.inRounds(() -> {
            double drain = all.drain();
            for (String type : bench.options.targets) {
                List<String> arguments = List.of(
                        "--url",
                        all.couch.url,
                        "--db-regex",
                        all.stem + ".*",
                        "--into",
                        "users",
                        "--databaseType",
                        type,
                        "--once");
                try (BenchmarkTarget store = new BenchmarkTarget(type)) {
                    bench.compare("into " + type + " " + all, () -> drain, ours, () -> ours.run(store, arguments, ""));
                    if (store.rows("users") != all.documents()) {
                        throw new IllegalStateException("The table has " + store.rows("users") + " rows.");
                    }
                }
            }
        });
    }

    static void intoOneTopic(Bench bench) throws Exception {
        ManyDatabases all = load(bench);
        Map<String, String> config = TopicBenchmarks.source(
                bench, Map.of("couchdb.databases.regex", all.stem + ".*", "topic.shared", "users"));
        bench.inRounds(() -> TopicBenchmarks.compare(bench, "databases " + all, all::drain, config, all.documents()));
    }

    /** Loads them unless an earlier run has. The last comes last, and so stands for all. */
    @CanIgnoreReturnValue
    static ManyDatabases load(Bench bench) {
        ManyDatabases all = new ManyDatabases(bench);
        int last = all.count - 1;
        if (!all.couch.holds(all.couch.server.database(all.stem + last), all.each)) {
            IntStream.range(0, last).parallel().forEach(all::load);
            all.load(last);
        }
        return all;
    }

    private void load(int number) {
        DataSet data = new DataSet("user", each, "", () -> SampleDocuments.SHOP.generate(each, number));
        couch.load(couch.server.database(stem + number), 1, data);
    }

    private double drain() throws Exception {
        return Drain.curl(
                List.of("--no-globoff", couch.url + "/" + stem + "[0-" + (count - 1) + "]" + Drain.DOCUMENTS));
    }

    private long documents() {
        return (long) count * each;
    }

    @Override
    public String toString() {
        return String.format(Locale.ROOT, "%,d x %,d", count, each);
    }
}
