// SPDX-License-Identifier: Apache-2.0
package io.couchflow.benchmarks;

import static java.util.Objects.requireNonNull;

import io.couchflow.testkit.SampleDocuments;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** Runs benchmarks by name, from the root of the checkout. */
@Command(name = "benchmarks/run", mixinStandardHelpOptions = true, showDefaultValues = true)
public final class Main implements Callable<Integer> {
    private static final Map<String, Benchmark> ALL = new LinkedHashMap<>();

    static {
        ALL.put("sqlite", new CommandBenchmark());
        ALL.put("topic", TopicBenchmarks::wholeDatabase);
        ALL.put("selector", TopicBenchmarks::selector);
        ALL.put("view", TopicBenchmarks::view);
        ALL.put("databases", TopicBenchmarks::manyDatabases);
        ALL.put("latency", new LatencyBenchmark());
        ALL.put("gateway", GatewayBenchmarks::rest);
        ALL.put("query", GatewayBenchmarks::query);
        ALL.put("couchbase-sink", new CouchbaseSinkBenchmark());
    }

    @Parameters(paramLabel = "NAME", description = "The benchmarks to run.")
    private List<String> names = List.copyOf(ALL.keySet());

    @Option(names = "--documents")
    private int documents = 200_000;

    @Option(names = "--shapes", split = ",")
    private List<SampleDocuments> shapes = List.of(SampleDocuments.values());

    @Option(names = "--rounds", description = "How often each pair is timed. The round with the median ratio is shown.")
    private int rounds = 3;

    @Option(
            names = "--plugin",
            description = "The folder of a peer's plugin to compare with, such as Couchbase's own sink.")
    private List<Path> plugins = new ArrayList<>();

    public static void main(String[] args) {
        System.exit(new CommandLine(new Main())
                .setCaseInsensitiveEnumValuesAllowed(true)
                .execute(args));
    }

    @Override
    public Integer call() throws Exception {
        if (!ALL.keySet().containsAll(names)) {
            System.err.println("The benchmarks are " + String.join(", ", ALL.keySet()) + ".");
            return 2;
        }
        try (Bench bench = new Bench(documents, shapes, rounds, plugins)) {
            for (String name : names) {
                requireNonNull(ALL.get(name)).run(bench);
            }
        }
        return 0;
    }
}
