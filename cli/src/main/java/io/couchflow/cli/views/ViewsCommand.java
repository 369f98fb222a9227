// SPDX-License-Identifier: Apache-2.0
package io.couchflow.cli.views;

import static java.util.stream.Collectors.toSet;

import io.couchflow.cli.console.Console;
import io.couchflow.cli.console.CtrlC;
import io.couchflow.cli.console.ExitCode;
import io.couchflow.cli.options.Arguments;
import io.couchflow.cli.options.CatalogOptions;
import io.couchflow.cli.options.TargetOptions;
import io.couchflow.copy.UserFile;
import io.couchflow.copy.sql.SinkViews;
import io.couchflow.copy.sql.SqlDestination;
import io.couchflow.errors.InputException;
import io.couchflow.json.Json;
import io.couchflow.settings.Spelling;
import io.couchflow.sql.SqlSession;
import io.couchflow.sql.views.Metaschema;
import io.couchflow.sql.views.ViewPlan;
import io.couchflow.tables.catalog.Catalog;
import io.couchflow.tables.catalog.CatalogTopic;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Callable;
import org.apache.kafka.common.config.ConfigException;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** {@code couchflow views}: the views of tables that a stock sink wrote. */
@Command(
        mixinStandardHelpOptions = true,
        sortOptions = false,
        abbreviateSynopsis = true,
        description = "Keeps the array and metaschema views of the tables that a Kafka Connect sink writes.",
        footer = {
            "",
            "Examples:",
            "  couchflow views --catalog-servers localhost:9092 --output postgresql://user@localhost/warehouse",
            "  couchflow views --catalog-servers localhost:9092 --metaschema shop.json --print -dt mysql"
        })
public final class ViewsCommand implements Callable<Integer> {
    private final Console console;

    @Mixin
    private CatalogOptions catalogOptions = new CatalogOptions();

    @Mixin
    private TargetOptions target = new TargetOptions();

    @Option(names = "--metaschema", paramLabel = "FILE", description = "A JSON file that defines further views.")
    private @Nullable Path metaschemaFile;

    @Option(
            names = "--topic",
            paramLabel = "NAME",
            converter = Arguments.Name.class,
            split = ",",
            description =
                    "Only these databases, each by its topic: the prefix and its name. Default: all in the catalog.")
    private List<String> topics = new ArrayList<>();

    @Option(names = "--once", description = "Exit when the views match the catalog, rather than follow it.")
    private boolean once;

    @Option(names = "--print", description = "Print the SQL for every table of the catalog, and open no database.")
    private boolean print;

    public ViewsCommand(Console console) {
        this.console = console;
    }

    @Override
    public Integer call() throws InterruptedException {
        Metaschema metaschema = UserFile.metaschema(metaschemaFile);
        if (!(target.destination(console) instanceof SqlDestination destination)) {
            throw new ConfigException("Views are for SQLite, PostgreSQL and MySQL.");
        }
        if (!print && destination.database().isMissing()) {
            throw new ConfigException("There is no " + destination + ". Name the sink's database in --output.");
        }
        try (Catalog catalog =
                catalogOptions.open(metaschemaFile == null ? CatalogTopic::openReadOnly : CatalogTopic::openExisting)) {
            if (print) {
                ViewPlan.statements(catalog, known(catalog), destination.database(), metaschema)
                        .forEach(statement -> console.out().println(statement + ";"));
                return report(metaschema.mistakes(catalog, sources(catalog)));
            }
            try (SqlSession session = new SqlSession(destination.database())) {
                SinkViews views = new SinkViews(catalog, session, metaschema, console.out()::println);
                if (once) {
                    return report(views.refresh(known(catalog)));
                }
                try (CtrlC ctrlC = new CtrlC()) {
                    views.follow(() -> sources(catalog), ctrlC::wasPressed, line -> console.warn("warning: " + line));
                }
                return ExitCode.OK;
            }
        } catch (InputException e) {
            throw CatalogOptions.failure(e);
        }
    }

    private Set<String> sources(Catalog catalog) {
        Set<String> named = topics.stream().filter(name -> !name.isEmpty()).collect(toSet());
        return named.isEmpty() ? catalog.sources() : named;
    }

    /** The sources, where there is no waiting for one to appear. */
    private Set<String> known(Catalog catalog) {
        Set<String> sources = sources(catalog);
        for (String source : sources) {
            if (catalog.tablesOf(source).isEmpty()) {
                throw new ConfigException("The catalog has no database with the topic " + Json.quote(source) + "."
                        + Spelling.nearest(catalog.sources(), source));
            }
        }
        return sources;
    }

    private int report(List<String> mistakes) {
        mistakes.forEach(console::error);
        return mistakes.isEmpty() ? ExitCode.OK : ExitCode.USAGE;
    }
}
