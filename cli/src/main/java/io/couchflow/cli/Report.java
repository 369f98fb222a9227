// SPDX-License-Identifier: Apache-2.0
package io.couchflow.cli;

import static java.util.stream.Collectors.joining;

import io.couchflow.cli.console.Console;
import io.couchflow.cli.console.Console.Level;
import io.couchflow.cli.options.FlagNames;
import io.couchflow.copy.CopyRun;
import io.couchflow.copy.Destination;
import io.couchflow.feed.ChangePage;
import io.couchflow.tables.catalog.Table;
import java.util.List;
import java.util.Locale;

/** Tells the user how a copy is going. */
final class Report implements CopyRun.Listener, AutoCloseable {
    private static final int TABLES_SHOWN = 10;

    private final Console console;
    private final boolean verbose;
    private final boolean debugging;
    private final Destination destination;
    private final CopyRun.Mode mode;
    private final Progress progress;

    Report(Console console, boolean verbose, Destination destination, CopyRun.Mode mode) {
        this.console = console;
        this.verbose = verbose;
        this.debugging = console.isDebugging();
        this.destination = destination;
        this.mode = mode;
        this.progress = new Progress(console);
    }

    @Override
    public void wrote(ChangePage page) {
        if (debugging) {
            console.log(
                    Level.DEBUG,
                    String.format(
                            Locale.ROOT,
                            "debug: wrote %d changes of %s up to %.20s, %d pending",
                            page.changes().size(),
                            page.database(),
                            page.to().seq(),
                            page.pending()));
        }
        if (verbose) {
            progress.add(page);
        }
    }

    @Override
    public void warn(String line) {
        console.log(Level.WARN, FlagNames.withHint(line));
    }

    @Override
    public void inform(String line) {
        if (verbose) {
            console.log(Level.INFO, FlagNames.withHint(line));
        }
    }

    /** On a terminal, the list of tables at the end of the load stands for these lines. */
    @Override
    public void grew(String line) {
        if (progress.isLive() || !console.isTerminal()) {
            inform(line);
        }
    }

    @Override
    public void caughtUp(List<Table> tables, List<String> notes) {
        inform(progress.caughtUp());
        notes.forEach(this::warn);
        if (verbose && !tables.isEmpty()) {
            int hidden = tables.size() - TABLES_SHOWN;
            String names = tables.stream().limit(TABLES_SHOWN).map(Table::name).collect(joining(", "));
            console.out().println("Tables: " + names + (hidden > 0 ? " and " + hidden + " more" : ""));
            console.out()
                    .println("Try: " + destination.commandToTry(tables.get(0).name()));
        }
        if (verbose && !mode.once()) {
            console.out().println("Following live changes. Ctrl-C stops.");
        }
    }

    @Override
    public void close() {
        progress.close();
    }
}
