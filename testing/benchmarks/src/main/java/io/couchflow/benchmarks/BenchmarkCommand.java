// SPDX-License-Identifier: Apache-2.0
package io.couchflow.benchmarks;

import com.google.common.base.Suppliers;
import com.google.common.collect.Sets;
import io.couchflow.benchmarks.flatten.FlattenComparison;
import io.couchflow.testkit.Jit;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.function.Supplier;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

/** Runs benchmarks by name, from the root of the checkout. */
@Command(name = "testing/benchmarks/run", mixinStandardHelpOptions = true, showDefaultValues = true)
public final class BenchmarkCommand implements Callable<Integer> {
    /** Each times one round of one data set. */
    private static final Map<String, Benchmark> PER_DATA_SET = new LinkedHashMap<>();

    /** Each runs its own rounds. */
    private static final Map<String, Benchmark> OTHERS = new LinkedHashMap<>();

    static {
        List.of("sqlite", "postgresql", "mysql").forEach(type -> PER_DATA_SET.put(type, CommandBenchmarks.load(type)));
        PER_DATA_SET.put("columns", CommandBenchmarks::columns);
        PER_DATA_SET.put("transform", CommandBenchmarks::transform);
        PER_DATA_SET.put("raw", CommandBenchmarks::raw);
        PER_DATA_SET.put("tracked", CommandBenchmarks.tracked(false));
        PER_DATA_SET.put("history", CommandBenchmarks.tracked(true));
        PER_DATA_SET.put("topic", TopicBenchmarks::wholeDatabase);
        PER_DATA_SET.put("pipeline", PipelineBenchmarks::flattenedAtSink);
        PER_DATA_SET.put("script-pipeline", PipelineBenchmarks::withScript);
        PER_DATA_SET.put("source-smt", PipelineBenchmarks::flattenedAtSource);

        OTHERS.put("elasticsearch", new ElasticsearchBenchmark());
        OTHERS.put("verify", CommandBenchmarks::verify);
        OTHERS.put("reload", new ReloadBenchmark());
        OTHERS.put("catalog", CommandBenchmarks::catalog);
        OTHERS.put("large", CommandBenchmarks::large);
        OTHERS.put("updates", UpdatesBenchmarks::command);
        OTHERS.put("updates-topic", UpdatesBenchmarks::topics);
        OTHERS.put("selector", SelectionBenchmarks::selectorToSqlite);
        OTHERS.put("selector-topic", SelectionBenchmarks::selectorToTopic);
        OTHERS.put("view", SelectionBenchmarks::viewToSqlite);
        OTHERS.put("into", ManyDatabases::intoOneTable);
        OTHERS.put("databases", ManyDatabases::intoOneTopic);
        OTHERS.put("latency", new LatencyBenchmark());
        OTHERS.put("gateway", GatewayBenchmarks::rest);
        OTHERS.put("query", GatewayBenchmarks::query);
        OTHERS.put("couchdb-sink", CouchDbSinkBenchmark::run);
        OTHERS.put("couchbase-sink", new CouchbaseSinkBenchmark());
        OTHERS.put("flatten", bench -> FlattenComparison.print(bench.rounds));
    }

    private static final Set<String> ALL = Sets.union(PER_DATA_SET.keySet(), OTHERS.keySet());

    @Parameters(paramLabel = "NAME", description = "The benchmarks to run.")
    private List<String> names = List.copyOf(ALL);

    @Mixin
    private Options options = new Options();

    public static void main(String[] args) {
        System.exit(new CommandLine(new BenchmarkCommand())
                .setCaseInsensitiveEnumValuesAllowed(true)
                .execute(args));
    }

    @Override
    public Integer call() throws Exception {
        if (!ALL.containsAll(names)) {
            System.err.println("The benchmarks are " + String.join(", ", ALL) + ".");
            return 2;
        }
        if (options.cluster && options.couchDb != null) {
            System.err.println("Give --cluster or --couchdb, not both.");
            return 2;
        }
        Jit.asInProduction();
        Supplier<Couch> couch = Suppliers.memoize(() -> new Couch(options));
        Figures figures = new Figures();
        try {
            for (int documents : options.sizes) {
                try (Bench bench = new Bench(options, documents, couch, figures)) {
                    if (options.rounds == 0) {
                        load(bench);
                    } else {
                        run(bench);
                    }
                }
            }
        } finally {
            if (options.rounds > 1) {
                figures.printMedians();
            }
        }
        return 0;
    }

    private void run(Bench bench) throws Exception {
        bench.onEachDataSet(named(PER_DATA_SET));
        for (Benchmark benchmark : named(OTHERS)) {
            benchmark.run(bench);
        }
    }

    private void load(Bench bench) throws IOException {
        bench.allDataSets().forEach(bench.couch()::database);
        if (names.contains("into") || names.contains("databases")) {
            ManyDatabases.load(bench);
        }
    }

    private List<Benchmark> named(Map<String, Benchmark> benchmarks) {
        return names.stream().map(benchmarks::get).filter(Objects::nonNull).toList();
    }
}
