// SPDX-License-Identifier: Apache-2.0
package io.couchflow.benchmarks;

import io.couchflow.benchmarks.Figures.Figure;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Times whole processes, and notes the CPU time and the memory that the last one took. */
final class Program {
    private static final Pattern PEAK = Pattern.compile("VmHWM:\\s*(\\d+)");

    private final List<String> command;
    private final Map<String, String> environment;
    private Duration cpu = Duration.ZERO;
    private long peakKib;

    Program(Path path) {
        this(List.of(path.toAbsolutePath().toString()), Map.of());
    }

    Program(List<String> command, Map<String, String> environment) {
        this.command = command;
        this.environment = environment;
    }

    static Program couchflow() {
        return new Program(Path.of("couchflow"));
    }

    /** Until it exits, having printed a text. */
    double run(BenchmarkTarget store, List<String> arguments, String expected) throws Exception {
        long start = System.nanoTime();
        Process process = start(store, arguments);
        while (!process.waitFor(50, TimeUnit.MILLISECONDS)) {
            noteUsage(process);
        }
        double seconds = Bench.secondsSince(start);
        if (process.exitValue() != 0 || !output(store).contains(expected)) {
            throw new IllegalStateException(output(store));
        }
        return seconds;
    }

    /** For a program that never exits: until the target has so many rows. */
    double runUntil(BenchmarkTarget store, List<String> arguments, long rows) throws Exception {
        long start = System.nanoTime();
        Process process = start(store, arguments);
        try {
            return Bench.until(start, rows, () -> {
                noteUsage(process);
                if (!process.isAlive() || output(store).contains("ERROR")) {
                    throw new IllegalStateException(output(store));
                }
                return store.rows("benchmark");
            });
        } finally {
            process.destroyForcibly().waitFor();
        }
    }

    List<Figure> usage() {
        return List.of(
                new Figure("CPU %.1f s", cpu.toMillis() / 1e3), new Figure("peak %.0f MB", peakKib * 1024 / 1e6));
    }

    private Process start(BenchmarkTarget store, List<String> arguments) throws IOException {
        ProcessBuilder builder = new ProcessBuilder(new ArrayList<>(command))
                .directory(store.folder.toFile())
                .redirectErrorStream(true)
                .redirectOutput(store.folder.resolve("log").toFile());
        builder.command().addAll(arguments);
        builder.environment().putAll(store.environment());
        builder.environment().putAll(environment);
        peakKib = 0;
        return builder.start();
    }

    private static String output(BenchmarkTarget store) throws IOException {
        return Files.readString(store.folder.resolve("log"));
    }

    /** Only Linux tells, and only while the process lives. */
    private void noteUsage(Process process) {
        process.info().totalCpuDuration().ifPresent(total -> cpu = total);
        try {
            Matcher peak = PEAK.matcher(Files.readString(Path.of("/proc/" + process.pid() + "/status")));
            peakKib = Math.max(peakKib, peak.find() ? Long.parseLong(peak.group(1)) : 0);
        } catch (IOException gone) {
            // The last reading stands.
        }
    }
}
