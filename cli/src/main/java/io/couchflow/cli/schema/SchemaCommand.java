// SPDX-License-Identifier: Apache-2.0
package io.couchflow.cli.schema;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toSet;

import io.couchflow.cli.console.Console;
import io.couchflow.cli.console.ExitCode;
import io.couchflow.cli.options.Arguments;
import io.couchflow.cli.options.CatalogOptions;
import io.couchflow.cli.options.TargetOptions;
import io.couchflow.copy.Destination;
import io.couchflow.copy.TargetReader;
import io.couchflow.errors.TargetException;
import io.couchflow.json.Json;
import io.couchflow.tables.catalog.Catalog;
import io.couchflow.tables.catalog.Table;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** {@code couchflow schema}. */
@Command(
        mixinStandardHelpOptions = true,
        sortOptions = false,
        abbreviateSynopsis = true,
        description = "Shows each table's columns, how often each is filled, and the fields that have drifted,"
                + " and suggests types to declare.",
        footer = {
            "",
            "Examples:",
            "  couchflow schema",
            "  couchflow schema --db shop --databaseType postgresql --json",
            "  couchflow schema --databaseType postgresql --catalog-servers kafka:9092"
        })
public final class SchemaCommand implements Callable<Integer> {
    private final Console console;

    @Option(
            names = {"-d", "--db", "--database"},
            split = ",",
            paramLabel = "NAME",
            converter = Arguments.Name.class,
            description = "Only the tables of these databases. For a stock sink, of these topics.")
    private List<String> databases = new ArrayList<>();

    @Option(names = "--into", paramLabel = "NAME", description = "Only these shared tables, whatever --db says.")
    private String into = "";

    @Mixin
    private TargetOptions target = new TargetOptions();

    @Mixin
    private CatalogOptions cluster = new CatalogOptions();

    @Option(names = "--json", description = "Print JSON.")
    private boolean json;

    public SchemaCommand(Console console) {
        this.console = console;
    }

    @Override
    public Integer call() {
        Destination destination = target.destination(console);
        List<Profile> profiles;
        List<Suggestions.Suggestion> suggestions;
        try (TargetReader reader = destination.inspect(cluster.isGiven());
                Catalog catalog = cluster.isGiven() ? cluster.open() : reader.ownCatalog()) {
            profiles = tables(catalog, destination).stream()
                    .map(table -> new Profile(table, reader.has(table) ? reader.usage(table) : null))
                    .toList();
            suggestions = new Suggestions(reader, profiles).all();
        }
        Stream<List<String>> parts = Stream.concat(
                profiles.stream().map(ProfileText::of),
                suggestions.isEmpty() ? Stream.empty() : Stream.of(Suggestions.describe(suggestions)));
        console.out()
                .println(
                        json
                                ? ProfileJson.of(profiles, suggestions)
                                : parts.map(lines -> String.join("\n", lines)).collect(joining("\n\n")));
        return ExitCode.OK;
    }

    private List<Table> tables(Catalog catalog, Destination destination) {
        Set<String> known = new TreeSet<>(catalog.sources());
        if (known.isEmpty()) {
            throw TargetException.refused(
                    cluster.isGiven()
                            ? "The catalog has no tables yet."
                            : "Couchflow has made no tables in " + destination
                                    + ". For a stock sink's, give --catalog-servers.");
        }
        Set<String> wanted = !into.isBlank()
                ? Set.of(into.strip())
                : databases.stream().filter(name -> !name.isEmpty()).collect(toSet());
        for (String name : wanted) {
            if (!known.contains(name)) {
                throw TargetException.refused("There are no tables of " + Json.quote(name) + ", but there are of "
                        + known.stream().limit(10).map(Json::quote).collect(joining(", ")) + ".");
            }
        }
        return (wanted.isEmpty() ? known : wanted)
                .stream()
                        .flatMap(source -> catalog.tablesOf(source).stream())
                        .sorted(Comparator.comparing(Table::name))
                        .toList();
    }
}
