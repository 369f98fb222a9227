// SPDX-License-Identifier: Apache-2.0
package io.couchflow.benchmarks;

import static java.util.Objects.requireNonNull;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import com.google.errorprone.annotations.FormatMethod;
import io.couchflow.benchmarks.Figures.Figure;
import io.couchflow.testkit.Database;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** What the benchmarks at one size share: their data sets and their servers. */
final class Bench implements AutoCloseable {
    /** Something to time. It returns its seconds, so that it can leave out its own set-up. */
    interface Timed {
        double seconds() throws Exception;
    }

    interface Step {
        void run() throws Exception;
    }

    /** One timing of ours beside its baseline. */
    final class Round {
        private final String label;
        private final double baseline;
        private final double ours;

        private Round(String label, double baseline, double ours) {
            this.label = label;
            this.baseline = baseline;
            this.ours = ours;
        }

        /** Times a peer beside it, unless the peer has had its rounds or has failed. */
        void against(String peer, Timed timed) throws Exception {
            String name = label + ", " + peer;
            if (!timesPeers() || failed.contains(name)) {
                return;
            }
            try {
                double seconds = timed.seconds();
                figures.add(
                        name,
                        new Figure("%.2f s", seconds),
                        new Figure("ratio %.2f", seconds / baseline),
                        new Figure("%.2f times ours", seconds / ours));
            } catch (IllegalStateException e) {
                failed.add(name);
                print(
                        "%-44s fails: %.600s",
                        name, String.valueOf(e.getMessage()).replaceAll("\\s+", " "));
            }
        }
    }

    private static final Duration PATIENCE = Duration.ofHours(1);

    final Options options;
    final int documents;
    final int rounds;
    final Figures figures;
    private final Supplier<Couch> couch;
    private final Map<String, Double> drains = new HashMap<>();
    private final Set<String> failed = new HashSet<>();
    private int round;
    private @Nullable DataSet dataSet;
    private @Nullable Cluster cluster;

    Bench(Options options, int documents, Supplier<Couch> couch, Figures figures) {
        this.figures = figures;
        this.options = options;
        this.documents = documents;
        this.rounds = options.rounds;
        this.couch = couch;
    }

    List<DataSet> allDataSets() throws IOException {
        List<DataSet> sets = new ArrayList<>();
        options.shapes.forEach(shape -> sets.add(DataSet.of(shape, documents)));
        if (options.geonames != null) {
            sets.add(DataSet.geonames(options.geonames, documents));
        }
        return sets;
    }

    /** Runs the benchmarks on each data set, all of them in each round, so that they share that round's drain. */
    void onEachDataSet(List<Benchmark> benchmarks) throws Exception {
        for (DataSet data : allDataSets()) {
            dataSet = data;
            inRounds(() -> {
                for (Benchmark benchmark : benchmarks) {
                    benchmark.run(this);
                }
            });
        }
    }

    /** The one whose turn it is. */
    DataSet dataSet() {
        return requireNonNull(dataSet);
    }

    void inRounds(Step step) throws Exception {
        for (round = 0; round < rounds; round++) {
            drains.clear();
            step.run();
        }
        round = 0;
    }

    boolean timesPeers() {
        return round < options.peerRounds();
    }

    /** Runs it in the first round only. */
    void warmUp(Step step) throws Exception {
        if (round == 0) {
            step.run();
        }
    }

    /** A data set is drained once in a round. */
    Timed drain(DataSet data) {
        Database database = couch().database(data);
        return () -> {
            Double seconds = drains.get(database.name());
            if (seconds == null) {
                seconds = Drain.curl(List.of(couch().url(database, Drain.DOCUMENTS)));
                drains.put(database.name(), seconds);
            }
            return seconds;
        };
    }

    Couch couch() {
        return couch.get();
    }

    Cluster cluster() throws IOException {
        if (cluster == null) {
            cluster = new Cluster(options.plugins);
        }
        return cluster;
    }

    /** Times the two in turn, once. */
    @CanIgnoreReturnValue
    Round compare(String label, Timed baseline, Timed ours) throws Exception {
        return compare(label, baseline, ours, List::of);
    }

    /** Also notes what the program's last run took. */
    @CanIgnoreReturnValue
    Round compare(String label, Timed baseline, Program program, Timed ours) throws Exception {
        return compare(label, baseline, ours, program::usage);
    }

    private Round compare(String label, Timed baseline, Timed ours, Supplier<List<Figure>> more) throws Exception {
        Round timed = new Round(label, baseline.seconds(), ours.seconds());
        List<Figure> all = new ArrayList<>(List.of(
                new Figure("baseline %.2f s", timed.baseline),
                new Figure("ours %.2f s", timed.ours),
                new Figure("ratio %.2f", timed.ours / timed.baseline)));
        all.addAll(more.get());
        figures.add(label, all.toArray(Figure[]::new));
        return timed;
    }

    /** The seconds from a start until something holds. */
    static double until(long startNanos, Callable<Boolean> done) throws Exception {
        return until(startNanos, 1, () -> done.call() ? 1L : 0L);
    }

    /** The seconds from a start until a count is reached. Counting takes CPU, so it is frequent only near the end. */
    static double until(long startNanos, long goal, Callable<Long> counter) throws Exception {
        for (long count = counter.call(); count < goal; count = counter.call()) {
            double elapsed = secondsSince(startNanos);
            if (elapsed > PATIENCE.toSeconds()) {
                throw new IllegalStateException("not done in an hour");
            }
            double pause = count == 0 ? elapsed / 100 : Math.min(elapsed / 20, elapsed * (goal - count) / count / 4);
            Thread.sleep(Math.max(20, (long) (pause * 1000)));
        }
        return secondsSince(startNanos);
    }

    @FormatMethod
    static void print(String format, Object... values) {
        System.out.println(String.format(Locale.ROOT, format, values));
    }

    static double secondsSince(long startNanos) {
        return (System.nanoTime() - startNanos) / 1e9;
    }

    @Override
    public void close() {
        if (cluster != null) {
            cluster.close();
        }
    }
}
