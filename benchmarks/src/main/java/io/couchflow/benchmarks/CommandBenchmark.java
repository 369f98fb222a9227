// SPDX-License-Identifier: Apache-2.0
package io.couchflow.benchmarks;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.couchflow.testkit.CouchDb;
import io.couchflow.testkit.Database;
import io.couchflow.testkit.SampleDocuments;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Locale;
import java.util.concurrent.TimeUnit;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** {@code ./couchflow --once} into a new SQLite file, as a whole process. */
final class CommandBenchmark implements Benchmark {
    private static final Pattern PEAK = Pattern.compile("VmHWM:\\s*(\\d+)");

    private long peakKib;

    @Override
    public void run(Bench bench) throws Exception {
        for (SampleDocuments shape : bench.shapes) {
            Database database = bench.database(shape);
            peakKib = 0;
            bench.compare("sqlite " + shape, () -> Drain.of(database), () -> copy(database, shape, bench.documents));
            Bench.print("%-36s peak resident memory %d MB", "", peakKib * 1024 / 1_000_000);
        }
    }

    private double copy(Database database, SampleDocuments shape, int documents) throws Exception {
        Path file = Files.createTempFile("couchflow-benchmark", ".sqlite");
        try {
            long start = System.nanoTime();
            Process process = new ProcessBuilder(
                            "./couchflow",
                            "--url",
                            CouchDb.shared().urlWithCredentials(),
                            "--db",
                            database.name(),
                            "--split",
                            shape == SampleDocuments.SHOP ? "type" : "",
                            "--once",
                            "--output",
                            file.toString())
                    .redirectErrorStream(true)
                    .start();
            while (!process.waitFor(50, TimeUnit.MILLISECONDS)) {
                notePeak(process);
            }
            double seconds = Bench.secondsSince(start);
            String output = new String(process.getInputStream().readAllBytes(), UTF_8);
            if (process.exitValue() != 0 || !output.contains(String.format(Locale.ROOT, " %,d changes", documents))) {
                throw new IllegalStateException(output);
            }
            return seconds;
        } finally {
            Files.delete(file);
        }
    }

    /** Only Linux tells, and only while the process lives. */
    private void notePeak(Process process) {
        try {
            Matcher peak = PEAK.matcher(Files.readString(Path.of("/proc/" + process.pid() + "/status")));
            peakKib = Math.max(peakKib, peak.find() ? Long.parseLong(peak.group(1)) : 0);
        } catch (IOException gone) {
            // The last reading stands.
        }
    }
}
