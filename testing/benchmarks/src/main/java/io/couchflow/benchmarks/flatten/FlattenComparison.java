// SPDX-License-Identifier: Apache-2.0
package io.couchflow.benchmarks.flatten;

import io.couchflow.testkit.Kafka;
import io.couchflow.testkit.SampleDocuments;
import java.util.Locale;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.results.Result;
import org.openjdk.jmh.runner.Runner;
import org.openjdk.jmh.runner.RunnerException;
import org.openjdk.jmh.runner.options.OptionsBuilder;
import org.openjdk.jmh.runner.options.TimeValue;
import org.openjdk.jmh.runner.options.VerboseMode;

/** Runs {@link Flattening} under JMH. */
public final class FlattenComparison {
    private FlattenComparison() {}

    /** Each way gets a JVM of its own. A round is one second, and the median round counts. */
    public static void print(int rounds) throws RunnerException {
        for (SampleDocuments shape : SampleDocuments.values()) {
            double stock = micros("jsonConverterAndFlatten", shape, rounds);
            double ours = micros("flattenDocument", shape, rounds);
            System.out.printf(
                    Locale.ROOT,
                    "flatten %-28s baseline %6.2f us   ours %6.2f us   %.2f times as fast%n",
                    shape.name().toLowerCase(Locale.ROOT),
                    stock,
                    ours,
                    stock / ours);
        }
    }

    private static double micros(String method, SampleDocuments shape, int rounds) throws RunnerException {
        Result<?> result = new Runner(new OptionsBuilder()
                        .include(Pattern.quote(Flattening.class.getName() + "." + method))
                        .param("shape", shape.name())
                        .param("servers", Kafka.shared().bootstrapServers())
                        .mode(Mode.AverageTime)
                        .timeUnit(TimeUnit.MICROSECONDS)
                        .forks(1)
                        // A worker's own heap and collector.
                        .jvmArgs("-Xms256m", "-Xmx2g", "-XX:+UseG1GC")
                        .warmupIterations(5)
                        .warmupTime(TimeValue.seconds(1))
                        .measurementIterations(rounds)
                        .measurementTime(TimeValue.seconds(1))
                        .shouldFailOnError(true)
                        .verbosity(VerboseMode.SILENT)
                        .build())
                .runSingle()
                .getPrimaryResult();
        return result.getStatistics().getPercentile(50);
    }
}
