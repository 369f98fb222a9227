// SPDX-License-Identifier: Apache-2.0
package io.couchflow.cli;

import io.couchflow.cli.console.Console;
import io.couchflow.cli.console.CtrlC;
import io.couchflow.cli.console.ExitCode;
import io.couchflow.cli.options.FlagNames;
import io.couchflow.cli.options.SourceOptions;
import io.couchflow.cli.options.TargetOptions;
import io.couchflow.cli.reload.RowCounts;
import io.couchflow.copy.CopyPlan;
import io.couchflow.copy.CopyRun;
import io.couchflow.copy.Destination;
import io.couchflow.copy.UnusedSettings;
import io.couchflow.copy.verify.ReloadPreview;
import io.couchflow.feed.Reconciliation;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** {@code couchflow reload}. */
@Command(
        mixinStandardHelpOptions = true,
        sortOptions = false,
        abbreviateSynopsis = true,
        description = "Makes a copy equal to its source under the options given, in place, and exits.",
        footer = {
            "",
            "Stop the copy first, and give all of its options as they are to be from now on.",
            "For a pipeline on Kafka Connect, see couchflow reload --connect URL --help.",
            "",
            "Examples:",
            "  couchflow reload --db shop",
            "  couchflow reload --db shop --split type --set exclude=phone --dry-run"
        })
final class ReloadCommand implements Callable<Integer> {
    private final Console console;

    @Mixin
    private SourceOptions source = new SourceOptions();

    @Mixin
    private TargetOptions target = new TargetOptions();

    @Option(
            names = "--dry-run",
            description = "Say how many rows would be written and removed, and which settings and columns change.")
    private boolean dryRun;

    @Option(names = "--rewrite", description = "Write every row, even if no setting has changed.")
    private boolean rewrite;

    @Mixin
    private VerboseOptions verbose = new VerboseOptions();

    /** So that a copy's command line works with {@code reload} in front. A reload always ends. */
    @Option(names = "--once", hidden = true)
    private boolean unusedOnce;

    ReloadCommand(Console console) {
        this.console = console;
    }

    @Override
    public Integer call() throws InterruptedException {
        CopyPlan plan = source.plan(console);
        Destination destination = target.destination(console);
        UnusedSettings.refuseInOwnCopy(plan, destination);
        Reconciliation least = rewrite ? Reconciliation.EVERYTHING : Reconciliation.DIFFERENCES;
        if (dryRun) {
            new ReloadPreview(plan, destination, line -> console.warn(FlagNames.withHint(line))).run(least, this::show);
            return ExitCode.OK;
        }
        CopyRun.Mode mode = new CopyRun.Mode(false, true, least, false);
        try (CtrlC ctrlC = new CtrlC();
                Report report = new Report(console, verbose.isOn(), destination, mode)) {
            new CopyRun(plan, destination, mode, report).run(ctrlC::wasPressed);
            if (ctrlC.wasPressed()) {
                report.warn("Stopped. Run the reload again to finish it.");
            }
        }
        return ExitCode.OK;
    }

    private void show(ReloadPreview.Outcome outcome) {
        String counts = RowCounts.describe(outcome.written(), outcome.removed());
        console.out().println(Console.printable(outcome.database() + ": " + counts));
        outcome.changes().forEach(line -> console.out().println("  " + Console.printable(line)));
    }
}
