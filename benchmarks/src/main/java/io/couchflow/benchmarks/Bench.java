// SPDX-License-Identifier: Apache-2.0
package io.couchflow.benchmarks;

import com.google.errorprone.annotations.FormatMethod;
import io.couchflow.testkit.CouchDb;
import io.couchflow.testkit.Database;
import io.couchflow.testkit.SampleDocuments;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** What the benchmarks of one run share: their sizes, their servers and their loaded databases. */
final class Bench implements AutoCloseable {
    /** Something to time. It returns its seconds, so that it can leave out its own set-up. */
    interface Timed {
        double seconds() throws Exception;
    }

    private record Round(double baseline, double ours) {
        double ratio() {
            return ours / baseline;
        }
    }

    final int documents;
    final List<SampleDocuments> shapes;
    final int rounds;
    private final List<Path> plugins;
    private final Map<SampleDocuments, Database> databases = new HashMap<>();
    private @Nullable Cluster cluster;

    Bench(int documents, List<SampleDocuments> shapes, int rounds, List<Path> plugins) {
        this.documents = documents;
        this.shapes = shapes;
        this.rounds = rounds;
        this.plugins = plugins;
    }

    Database database(SampleDocuments shape) {
        return databases.computeIfAbsent(shape, unused -> {
            Database database = CouchDb.shared().createDatabase();
            shape.load(database, documents, 1);
            return database;
        });
    }

    Cluster cluster() throws IOException {
        if (cluster == null) {
            cluster = new Cluster(plugins);
        }
        return cluster;
    }

    /** Times the two in turn, and prints the round with the median ratio. */
    void compare(String label, Timed baseline, Timed ours) throws Exception {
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
