// SPDX-License-Identifier: Apache-2.0
package io.couchflow.cli;

import io.couchflow.cli.console.Console;
import io.couchflow.cli.console.CtrlC;
import io.couchflow.cli.console.ExitCode;
import io.couchflow.cli.options.SourceOptions;
import io.couchflow.cli.options.TargetOptions;
import io.couchflow.cli.service.ServiceOptions;
import io.couchflow.copy.CopyPlan;
import io.couchflow.copy.CopyRun;
import io.couchflow.copy.Destination;
import io.couchflow.copy.UnusedSettings;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** {@code couchflow} with no subcommand: the copy itself. */
@Command(
        name = "couchflow",
        mixinStandardHelpOptions = true,
        sortOptions = false,
        customSynopsis = {"couchflow [OPTIONS]", "   or: couchflow COMMAND [OPTIONS]"},
        description =
                "Keeps an exact copy of CouchDB or Sync Gateway databases in SQLite, PostgreSQL, MySQL or Elasticsearch.",
        exitCodeListHeading = "%nExit codes:%n",
        exitCodeList = {
            "0:Done.",
            "1:Another failure.",
            "2:The options, or a file that they name, are wrong.",
            "3:The source cannot be read.",
            "4:The target cannot be used.",
            "5:Refused: a second run, changed settings, or a table that is missing or not Couchflow's.",
            "6:A document or the transform failed.",
            "7:verify found differences.",
            "8:status found a connector that is not known to be flowing."
        },
        footer = {
            "",
            "Examples:",
            "  couchflow --url http://user:password@localhost:5984 --db shop --split type",
            "  PGDATABASE=warehouse couchflow --db shop,crm --databaseType postgresql",
            "  couchflow --db-regex 'tenant-.*' --output mysql://user:password@localhost/warehouse",
            "  couchflow --db shop --once --transform tidy.js --set exclude=basket",
            "  couchflow --sync-gateway --url http://user:password@localhost:4984 --db shop",
            "  couchflow verify --db shop --split type"
        })
final class CopyCommand implements Callable<Integer> {
    private final Console console;

    @Mixin
    private SourceOptions source = new SourceOptions();

    @Mixin
    private TargetOptions target = new TargetOptions();

    @Mixin
    private ServiceOptions service = new ServiceOptions();

    @Option(names = "--once", description = "Exit on catching up, rather than follow live changes.")
    private boolean once;

    @Option(
            names = {"-r", "--reset"},
            arity = "0..1",
            fallbackValue = "true",
            paramLabel = "true|false",
            description = "Drop the tables that Couchflow made for these databases, and load them anew.")
    private boolean reset;

    @Mixin
    private VerboseOptions verbose = new VerboseOptions();

    CopyCommand(Console console) {
        this.console = console;
    }

    @Override
    @SuppressWarnings("try")
    public Integer call() throws InterruptedException {
        CopyPlan plan = source.plan(console);
        Destination destination = target.destination(console);
        UnusedSettings.refuseInOwnCopy(plan, destination);
        CopyRun.Mode mode = new CopyRun.Mode(reset, once);
        try (CtrlC ctrlC = new CtrlC();
                Report report = new Report(console, verbose.isOn(), destination, mode)) {
            CopyRun run = new CopyRun(plan, destination, mode, report);
            try (ServiceOptions.Service unused = service.serve(run, plan, destination, report)) {
                run.run(ctrlC::wasPressed);
            }
            if (ctrlC.wasPressed()) {
                report.inform("Stopped. The next run resumes from here.");
            }
        }
        return ExitCode.OK;
    }
}
