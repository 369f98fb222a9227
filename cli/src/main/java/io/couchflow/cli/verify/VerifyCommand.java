// SPDX-License-Identifier: Apache-2.0
package io.couchflow.cli.verify;

import io.couchflow.cli.console.Console;
import io.couchflow.cli.console.ExitCode;
import io.couchflow.cli.options.CatalogOptions;
import io.couchflow.cli.options.FlagNames;
import io.couchflow.cli.options.SourceOptions;
import io.couchflow.cli.options.TargetOptions;
import io.couchflow.copy.CopyPlan;
import io.couchflow.copy.Destination;
import io.couchflow.copy.TargetReader;
import io.couchflow.copy.UnusedSettings;
import io.couchflow.copy.verify.Verification;
import io.couchflow.couchdb.CouchDbSettings;
import io.couchflow.tables.catalog.Catalog;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Callable;
import org.apache.kafka.common.config.ConfigException;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/** {@code couchflow verify}. */
@Command(
        mixinStandardHelpOptions = true,
        sortOptions = false,
        abbreviateSynopsis = true,
        description =
                "Compares the ids and revisions, or the values, of a source and its copy, and exits with 7 if they differ.",
        footer = {
            "",
            "A copy remembers its --split, --view and --channels. Its --query and --transform must be given again.",
            "",
            "Examples:",
            "  couchflow verify --db shop",
            "  couchflow verify --db shop --databaseType postgresql --repair",
            "  couchflow verify --db shop -dt postgresql --catalog-servers kafka:9092 --set topic.prefix=couch_"
        })
public final class VerifyCommand implements Callable<Integer> {
    private final Console console;

    @Spec
    private CommandSpec spec = CommandSpec.create();

    @Mixin
    private SourceOptions source = new SourceOptions();

    @Mixin
    private TargetOptions target = new TargetOptions();

    @Mixin
    private CatalogOptions cluster = new CatalogOptions();

    @Option(
            names = "--repair",
            description = "Mend the differences, and let the next run go on from here. Stop the copy first.")
    private boolean repair;

    @Option(
            names = "--values",
            description = "Compare every value too. Under a view or a transform that is always done.")
    private boolean values;

    @Option(
            names = "--wait",
            paramLabel = "TIME",
            description = "How long a live copy may take to make the next difference go away. Default: 5s.")
    private Duration wait = Duration.ofSeconds(5);

    @Option(names = "--all", description = "List every difference, not just the first 100.")
    private boolean all;

    /** So that a copy's command line works with {@code verify} in front. */
    @Option(names = "--once", hidden = true)
    private boolean unusedOnce;

    @Option(names = "--no-verbose", hidden = true)
    private boolean unusedQuiet;

    @Option(names = "--verbose", arity = "0..1", hidden = true)
    private boolean unusedVerbose;

    public VerifyCommand(Console console) {
        this.console = console;
    }

    @Override
    public Integer call() throws InterruptedException {
        CopyPlan plan = source.plan(console);
        if (!plan.text(CouchDbSettings.SINCE).matches("(?i)|0|beginning")) {
            throw new ConfigException(
                    "verify compares whole databases, so it does not take " + CouchDbSettings.SINCE + ".");
        }
        if (repair && cluster.isGiven()) {
            throw new ConfigException("--repair mends only Couchflow's own targets, not the tables of a stock sink."
                    + " For those, see couchflow reload --connect URL --help.");
        }
        Destination destination = target.destination(console);
        if (cluster.isGiven()) {
            CatalogOptions.refuseTaskSettings(plan);
        } else {
            UnusedSettings.refuseInOwnCopy(plan, destination);
        }
        for (String option : List.of("--once", "--verbose", "--no-verbose", "--metaschema")) {
            if (spec.commandLine().getParseResult().hasMatchedOption(option)) {
                console.warn(option + " is for the copy, and does nothing in verify.");
            }
        }
        if (repair && spec.commandLine().getParseResult().hasMatchedOption("--wait")) {
            console.warn("--wait is for a live copy, and does nothing with --repair.");
        }
        DifferenceReport report = new DifferenceReport(console.out(), all);
        Set<String> databases = Verification.databases(plan, this::warn);
        try (TargetReader reader = destination.inspect(cluster.isGiven())) {
            Verification verification = new Verification(destination, reader, report, this::warn, values);
            if (repair) {
                verification.repair(plan, databases);
            } else if (cluster.isGiven()) {
                try (Catalog catalog = cluster.open()) {
                    verification.ofStockSink(plan, databases, catalog, wait);
                }
                if (report.hasAltered()) {
                    warn(
                            "Values are compared under the settings given here. Give the pipeline's columns, exclude, mask, max.columns and raw.column.");
                }
            } else {
                verification.ofOwnCopy(plan, databases, wait);
            }
        }
        report.summarize(repair);
        return repair || report.isClean() ? ExitCode.OK : ExitCode.DIFFERENT;
    }

    private void warn(String line) {
        console.warn(FlagNames.withHint(line));
    }
}
