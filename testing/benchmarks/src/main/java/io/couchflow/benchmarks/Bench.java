// SPDX-License-Identifier: Apache-2.0
package io.couchflow.benchmarks;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import com.google.errorprone.annotations.FormatMethod;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.Callable;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** What the benchmarks at one size share: their data sets and their servers. */
final class Bench implements AutoCloseable {
    /** Something to time. It returns its seconds, so that it can leave out its own set-up. */
    interface Timed {
        double seconds() throws Exception;
    }

    record Round(double baseline, double ours) {
        double ratio() {
            return ours / baseline;
        }

        /** Times a peer once, and prints it beside this round. */
        void against(String peer, Timed timed) throws Exception {
            try {
                double seconds = timed.seconds();
                print(
                        "%-36s %s %.2f s   ratio %.2f   %.1f times ours",
                        "", peer, seconds, seconds / baseline, seconds / ours);
            } catch (IllegalStateException e) {
                print(
                        "%-36s %s fails: %.200s",
                        "", peer, String.valueOf(e.getMessage()).replaceAll("\\s+", " "));
            }
        }
    }

    private static final Duration PATIENCE = Duration.ofHours(1);

    final Options options;
    final int documents;
    final int rounds;
    private final Supplier<Couch> couch;
    private @Nullable Cluster cluster;

    Bench(Options options, int documents, Supplier<Couch> couch) {
        this.options = options;
        this.documents = documents;
        this.rounds = options.rounds;
        this.couch = couch;
    }

    List<DataSet> dataSets() throws IOException {
        List<DataSet> sets = new ArrayList<>();
        options.shapes.forEach(shape -> sets.add(DataSet.of(shape, documents)));
        if (options.geonames != null) {
            sets.add(DataSet.geonames(options.geonames, documents));
        }
        return sets;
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

    /** Times the two in turn, and prints the round with the median ratio. */
    @CanIgnoreReturnValue
    Round compare(String label, Timed baseline, Timed ours) throws Exception {
        List<Round> timed = new ArrayList<>();
        for (int i = 0; i < rounds; i++) {
            timed.add(new Round(baseline.seconds(), ours.seconds()));
        }
        timed.sort(Comparator.comparingDouble(Round::ratio));
        Round median = timed.get(rounds / 2);
        print(
                "%-36s baseline %6.2f s   ours %6.2f s   ratio %.2f (%.2f to %.2f)",
                label,
                median.baseline(),
                median.ours(),
                median.ratio(),
                timed.get(0).ratio(),
                timed.get(rounds - 1).ratio());
        return median;
    }

    /** The seconds from a start until something holds. It looks less and less often, to stay out of the way. */
    static double until(long startNanos, Callable<Boolean> done) throws Exception {
        while (!done.call()) {
            if (secondsSince(startNanos) > PATIENCE.toSeconds()) {
                throw new IllegalStateException("not done in an hour");
            }
            Thread.sleep(Math.max(20, (long) (secondsSince(startNanos) * 10)));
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
