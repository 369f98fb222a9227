// SPDX-License-Identifier: Apache-2.0
package io.couchflow.cli;

import io.couchflow.feed.ChangePage;
import io.couchflow.feed.FeedReader;
import io.couchflow.feed.FeedSettings;
import io.couchflow.feed.Pace;
import io.couchflow.feed.Position;
import io.couchflow.feed.Reporting;
import java.io.PrintWriter;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.apache.kafka.common.config.AbstractConfig;
import org.jspecify.annotations.Nullable;

/** One run of the command: it follows a database into a file until it has caught up or is stopped. */
final class Sync {
    /** A source that has never worked is more likely misconfigured than down. */
    private static final Duration FIRST_PATIENCE = Duration.ofSeconds(3);
    /** A script that waits for {@code --once} should hear of an outage. */
    private static final Duration ONCE_PATIENCE = Duration.ofMinutes(2);

    private static final Duration SLOW_ONCE_PATIENCE = Duration.ofHours(1);

    private static final Duration POLL_WAIT = Duration.ofMillis(100);

    private final Options options;
    private final AbstractConfig config;
    private final PrintWriter out;
    private final PrintWriter err;

    Sync(Options options, PrintWriter out, PrintWriter err) {
        this.options = options;
        this.config = options.config();
        this.out = out;
        this.err = err;
    }

    void run() throws InterruptedException {
        // Before the file is touched: a mistyped password must not cost the tables that --reset drops.
        options.origin().check(config, (setting, problem) -> {
            throw new CommandException(problem);
        });
        try (CtrlC ctrlC = new CtrlC();
                SqliteCopy copy = SqliteCopy.open(options.output, options.database(), config, options.reset);
                Progress progress = new Progress(options.database(), err);
                FeedReader reader = startReader(copy.position(), progress)) {
            boolean loading = true;
            while (!ctrlC.wasPressed() && (loading || !options.once)) {
                ChangePage page = reader.poll(POLL_WAIT);
                if (page == null) {
                    continue;
                }
                copy.write(page);
                progress.add(page);
                if (loading && page.caughtUp()) {
                    loading = false;
                    progress.caughtUp();
                    announce(copy);
                }
            }
            if (ctrlC.wasPressed()) {
                progress.warn("Stopped. The next run resumes from here.");
            }
        }
    }

    private FeedReader startReader(@Nullable Position stored, Progress progress) {
        FeedSettings settings = new FeedSettings(config);
        Consumer<String> warnings = warning -> progress.warn(Options.inFlags(warning));
        boolean unlimited = settings.patience().equals(Pace.FOR_EVER);
        int batchSize = settings.batchSize();
        boolean slowStart = options.startsSlowly();
        Duration oncePatience = slowStart ? SLOW_ONCE_PATIENCE : ONCE_PATIENCE;
        Duration patience = unlimited && options.once ? oncePatience : settings.patience();
        return FeedReader.start(
                options.origin().open(config, new Reporting(warnings, "To load it anew, run again with --reset.")),
                databases -> stored == null ? Map.of() : Map.of(options.database(), stored),
                new Pace(2, () -> batchSize, unlimited && !slowStart ? FIRST_PATIENCE : patience, patience),
                warnings);
    }

    private void announce(SqliteCopy copy) {
        List<String> tables = copy.tableNames();
        if (copy.splitsNothing()) {
            err.println("No document has a value to split by, so all are in one table. Is the split spelt right?");
        }
        if (copy.nulValues() > 0) {
            out.println("U+0000 was replaced by U+2400 in " + copy.nulValues() + " values.");
        }
        if (!tables.isEmpty()) {
            String query = "SELECT * FROM " + SqliteFile.quote(tables.get(0)) + " LIMIT 10";
            int shown = Math.min(10, tables.size());
            out.println("Tables: " + String.join(", ", tables.subList(0, shown))
                    + (shown < tables.size() ? " and " + (tables.size() - shown) + " more" : ""));
            out.println("Try: sqlite3 -header -column " + forShell(options.output.toString()) + " " + forShell(query));
        }
        if (!options.once) {
            out.println("Following live changes. Ctrl-C stops.");
        }
    }

    private static String forShell(String text) {
        return text.matches("[\\w./][\\w./-]*")
                ? text
                : "'" + text.replace("'", "'\\''").replaceAll("\\p{Cc}", "?") + "'";
    }
}
