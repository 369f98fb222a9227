// SPDX-License-Identifier: Apache-2.0
package io.couchflow.benchmarks;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Suppliers;
import io.couchflow.benchmarks.flatten.FlattenComparison;
import io.couchflow.testkit.Jit;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.function.Supplier;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

/** Runs benchmarks by name, from the root of the checkout. */
@Command(name = "testing/benchmarks/run", mixinStandardHelpOptions = true, showDefaultValues = true)
public final class BenchmarkCommand implements Callable<Integer> {
    private static final Map<String, Benchmark> ALL = new LinkedHashMap<>();

    static {
        List.of("sqlite", "postgresql", "mysql").forEach(type -> ALL.put(type, CommandBenchmarks.load(type)));
        ALL.put("elasticsearch", new ElasticsearchBenchmark());
        ALL.put("columns", CommandBenchmarks::columns);
        ALL.put("transform", CommandBenchmarks::transform);
        ALL.put("tracked", CommandBenchmarks.tracked(false));
        ALL.put("history", CommandBenchmarks.tracked(true));
        ALL.put("verify", CommandBenchmarks::verify);
        ALL.put("reload", new ReloadBenchmark());
        ALL.put("catalog", CommandBenchmarks::catalog);
        ALL.put("large", CommandBenchmarks::large);
        ALL.put("updates", new UpdatesBenchmark());
        ALL.put("pipeline", PipelineBenchmarks::flattenedAtSink);
        ALL.put("script-pipeline", PipelineBenchmarks::withScript);
        ALL.put("source-smt", PipelineBenchmarks::flattenedAtSource);
        ALL.put("topic", TopicBenchmarks::wholeDatabase);
        ALL.put("selector", SelectionBenchmarks::selectorToSqlite);
        ALL.put("selector-topic", SelectionBenchmarks::selectorToTopic);
        ALL.put("view", SelectionBenchmarks::viewToSqlite);
        ALL.put("databases", TopicBenchmarks::manyDatabases);
        ALL.put("latency", new LatencyBenchmark());
        ALL.put("gateway", GatewayBenchmarks::rest);
        ALL.put("query", GatewayBenchmarks::query);
        ALL.put("couchdb-sink", CouchDbSinkBenchmark::run);
        ALL.put("couchbase-sink", new CouchbaseSinkBenchmark());
        ALL.put("flatten", bench -> FlattenComparison.print(bench.rounds));
    }

    @Parameters(paramLabel = "NAME", description = "The benchmarks to run.")
    private List<String> names = List.copyOf(ALL.keySet());

    @Mixin
    private Options options = new Options();

    public static void main(String[] args) {
        System.exit(new CommandLine(new BenchmarkCommand())
                .setCaseInsensitiveEnumValuesAllowed(true)
                .execute(args));
    }

    @Override
    public Integer call() throws Exception {
        if (!ALL.keySet().containsAll(names)) {
            System.err.println("The benchmarks are " + String.join(", ", ALL.keySet()) + ".");
            return 2;
        }
        Jit.asInProduction();
        Supplier<Couch> couch = Suppliers.memoize(() -> new Couch(options));
        for (int documents : options.sizes) {
            try (Bench bench = new Bench(options, documents, couch)) {
                for (String name : names) {
                    requireNonNull(ALL.get(name)).run(bench);
                }
            }
        }
        return 0;
    }
}
