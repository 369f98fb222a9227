// SPDX-License-Identifier: Apache-2.0
package io.couchflow.benchmarks;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Times whole processes, and notes the most memory that any of them took. */
final class Program {
    private static final Pattern PEAK = Pattern.compile("VmHWM:\\s*(\\d+)");

    private final Path path;
    private final List<Duration> cpuTimes = new ArrayList<>();
    private long peakKib;

    Program(Path path) {
        this.path = path.toAbsolutePath();
    }

    static Program couchflow() {
        return new Program(Path.of("couchflow"));
    }

    /** Until it exits, having printed a text. */
    double run(BenchmarkTarget store, List<String> arguments, String expected) throws Exception {
        long start = System.nanoTime();
        Process process = start(store, arguments);
        while (!process.waitFor(50, TimeUnit.MILLISECONDS)) {
            notePeak(process);
        }
        double seconds = Bench.secondsSince(start);
        if (process.exitValue() != 0 || !output(store).contains(expected)) {
            throw new IllegalStateException(output(store));
        }
        return seconds;
    }

    /** For a program that never exits. */
    double runUntil(BenchmarkTarget store, List<String> arguments, BooleanSupplier done) throws Exception {
        long start = System.nanoTime();
        Process process = start(store, arguments);
        try {
            return Bench.until(start, () -> {
                notePeak(process);
                if (!process.isAlive() || output(store).contains("ERROR")) {
                    throw new IllegalStateException(output(store));
                }
                return done.getAsBoolean();
            });
        } finally {
            process.destroyForcibly().waitFor();
        }
    }

    void printPeak() {
        Duration median = cpuTimes.stream().sorted().toList().get(cpuTimes.size() / 2);
        Bench.print(
                "%-36s CPU %.1f s   peak resident memory %d MB",
                "", median.toMillis() / 1e3, peakKib * 1024 / 1_000_000);
    }

    private Process start(BenchmarkTarget store, List<String> arguments) throws IOException {
        ProcessBuilder command = new ProcessBuilder(path.toString())
                .directory(store.folder.toFile())
                .redirectErrorStream(true)
                .redirectOutput(store.folder.resolve("log").toFile());
        command.command().addAll(arguments);
        command.environment().putAll(store.environment());
        cpuTimes.add(Duration.ZERO);
        return command.start();
    }

    private static String output(BenchmarkTarget store) throws IOException {
        return Files.readString(store.folder.resolve("log"));
    }

    /** Only Linux tells, and only while the process lives. */
    private void notePeak(Process process) {
        process.info().totalCpuDuration().ifPresent(cpu -> cpuTimes.set(cpuTimes.size() - 1, cpu));
        try {
            Matcher peak = PEAK.matcher(Files.readString(Path.of("/proc/" + process.pid() + "/status")));
            peakKib = Math.max(peakKib, peak.find() ? Long.parseLong(peak.group(1)) : 0);
        } catch (IOException gone) {
            // The last reading stands.
        }
    }
}
