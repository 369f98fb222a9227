// SPDX-License-Identifier: Apache-2.0
package io.couchflow.benchmarks;

import static java.util.Objects.requireNonNull;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.couchflow.benchmarks.Figures.Figure;
import io.couchflow.testkit.Database;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;

/** {@code ./couchflow --once} into SQL databases, as a whole process. */
final class CommandBenchmarks {
    /** As couchwarehouse's users write them: it drops, trims and combines fields. */
    static final String TRANSFORM = """
            module.exports = (doc) => {
              delete doc.timezone
              const texts = Object.values(doc).filter((value) => typeof value === 'string')
              doc.label = `${(doc.name || doc._id).trim()} (${texts.length})`
              return doc
            }
            """;

    /** For each data set, its {@code columns} and its {@code exclude}. */
    private static final Map<String, List<String>> DECLARED = Map.of(
            "cities", List.of("population:int64,latitude:decimal(5),name:text:city", "timezone"),
            "geonames", List.of("lat:number,lng:number,name:text:city", "admin2"),
            "shop", List.of("total:decimal(2),date:date,address.zip:text:postcode", "description,delivery.map"),
            "forms", List.of("reported:timestamp,fields.section0.question3:date,location:json", "fields.section9.*"),
            "uneven", List.of("created:timestamp,amount:decimal(2),author.name:text:sender", "debug,**.phone"),
            "cht",
                    List.of(
                            "reported_date:timestamp,fields.patient_age_in_years:int64:age,emission.dueDate:date",
                            "fields.inputs,**.phone"));

    private CommandBenchmarks() {}

    static Benchmark load(String type) {
        return bench -> loadBesideCouchwarehouse(bench, type, type, List.of());
    }

    static void columns(Bench bench) throws Exception {
        List<String> declared = requireNonNull(DECLARED.get(bench.dataSet().name()));
        List<String> options = List.of("--set", "columns=" + declared.get(0), "--set", "exclude=" + declared.get(1));
        load(bench, "columns", "postgresql", bench.dataSet(), options);
    }

    static void transform(Bench bench) throws Exception {
        Path script = Files.writeString(Files.createTempFile("transform", ".js"), TRANSFORM);
        loadBesideCouchwarehouse(bench, "transform", "postgresql", List.of("--transform", script.toString()));
        Files.delete(script);
    }

    /** The one table that cht-sync makes. */
    static void raw(Bench bench) throws Exception {
        DataSet data = bench.dataSet().unsplit();
        List<String> options = List.of(
                "--into", "documents", "--raw", "doc", "--synced-at", "--deletes", "keep", "--set", "max.columns=0");
        Bench.Round round = load(bench, "raw", "postgresql", data, options);
        Path folder = bench.options.chtSync;
        if (folder != null) {
            round.against("cht-sync", () -> ChtSync.load(bench, folder, data));
        }
    }

    /** With all that an incremental model needs, and a mask at any depth. */
    static Benchmark tracked(boolean history) {
        List<String> options = new ArrayList<>(List.of("--synced-at", "--deletes", "keep", "--raw", "doc"));
        options.addAll(List.of("--mask", "**.name,**.phone", "--set", "mask.key=" + "benchmark".repeat(4)));
        if (history) {
            options.add("--history");
        }
        return bench -> load(bench, history ? "history" : "tracked", "postgresql", bench.dataSet(), options);
    }

    static void large(Bench bench) throws Exception {
        bench.inRounds(() -> load(bench, "large", "sqlite", DataSet.large(40), List.of()));
    }

    private static void loadBesideCouchwarehouse(Bench bench, String label, String type, List<String> more)
            throws Exception {
        DataSet data = bench.dataSet();
        Bench.Round round = load(bench, label, type, data, more);
        Path peer = bench.options.couchwarehouse;
        if (peer != null) {
            round.against("couchwarehouse", () -> {
                try (BenchmarkTarget store = new BenchmarkTarget(type)) {
                    return new Program(peer).runUntil(store, arguments(bench, data, type, more), data.size());
                }
            });
        }
    }

    @CanIgnoreReturnValue
    static Bench.Round load(Bench bench, String label, String type, DataSet data, List<String> more) throws Exception {
        Program ours = Program.couchflow();
        List<String> arguments = arguments(bench, data, type, more);
        return bench.compare(label + " " + data, bench.drain(data), ours, () -> {
            try (BenchmarkTarget store = new BenchmarkTarget(type)) {
                return copy(ours, store, arguments, data.size());
            }
        });
    }

    /** {@code verify}, and a run that has nothing to do, after a load. */
    static void verify(Bench bench) throws Exception {
        for (DataSet data : bench.allDataSets()) {
            try (BenchmarkTarget store = new BenchmarkTarget("postgresql")) {
                List<String> arguments = arguments(bench, data, store.type, List.of());
                copy(Program.couchflow(), store, arguments, data.size());
                Program verify = Program.couchflow();
                List<String> command =
                        Stream.concat(Stream.of("verify"), arguments.stream()).toList();
                bench.inRounds(() -> {
                    bench.figures.add(
                            "idle " + data, new Figure("%.2f s", copy(Program.couchflow(), store, arguments, 0)));
                    bench.compare("verify " + data, bench.drain(data), verify, () -> verify.run(store, command, ""));
                });
            }
        }
    }

    /** A start with nothing to do, on a catalog of 1,000 tables. */
    static void catalog(Bench bench) throws Exception {
        DataSet data = DataSet.ofTypes(1000, 2000);
        for (String type : List.of("sqlite", "postgresql", "mysql")) {
            try (BenchmarkTarget store = new BenchmarkTarget(type)) {
                List<String> arguments = arguments(bench, data, type, List.of());
                double first = copy(Program.couchflow(), store, arguments, data.size());
                Bench.print(
                        "%-44s first run %.2f s   next run %.2f s",
                        "catalog " + type, first, copy(Program.couchflow(), store, arguments, 0));
            }
        }
    }

    static List<String> arguments(Bench bench, DataSet data, String type, List<String> more) {
        List<String> arguments = arguments(bench, bench.couch().database(data), data, "--databaseType", type);
        arguments.addAll(more);
        return arguments;
    }

    static List<String> arguments(Bench bench, Database database, DataSet data, String... more) {
        List<String> arguments = new ArrayList<>(List.of("--url", bench.couch().url, "--db", database.name()));
        if (!data.split().isEmpty()) {
            arguments.addAll(List.of("--split", data.split()));
        }
        arguments.addAll(List.of(more));
        return arguments;
    }

    @CanIgnoreReturnValue
    static double copy(Program program, BenchmarkTarget store, List<String> arguments, int changes) throws Exception {
        List<String> once =
                Stream.concat(arguments.stream(), Stream.of("--once")).toList();
        return program.run(store, once, String.format(Locale.ROOT, "after %,d changes", changes));
    }
}
