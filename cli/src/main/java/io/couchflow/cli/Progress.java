// SPDX-License-Identifier: Apache-2.0
package io.couchflow.cli;

import static java.util.Objects.requireNonNullElse;

import io.couchflow.cli.console.Console;
import io.couchflow.feed.ChangePage;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import me.tongfei.progressbar.DelegatingProgressBarConsumer;
import me.tongfei.progressbar.ProgressBar;
import me.tongfei.progressbar.ProgressBarBuilder;
import me.tongfei.progressbar.ProgressBarStyle;
import org.jspecify.annotations.Nullable;

/** Shows how the run is going: a bar on a terminal, and a plain line now and then elsewhere. */
final class Progress implements AutoCloseable {
    private static final int WIDTH = 79;

    private final Map<String, Long> pending = new HashMap<>();
    private final Console console;
    private final boolean terminal;

    private final long startNanos = System.nanoTime();

    private @Nullable ProgressBar bar;
    private volatile boolean drawing = true;
    private boolean live;
    private long loaded;
    private long left;
    private long liveChanges;

    Progress(Console console) {
        this.console = console;
        this.terminal = console.isTerminal();
    }

    void add(ChangePage page) {
        if (live) {
            liveChanges += page.changes().size();
            if (terminal && !page.changes().isEmpty()) {
                overwrite(Console.count(liveChanges, "live change"));
            }
            return;
        }
        loaded += page.changes().size();
        left += page.pending() - requireNonNullElse(pending.put(page.database(), page.pending()), 0L);
        if (bar == null && left > 0) {
            bar = new ProgressBarBuilder()
                    .setInitialMax(loaded + left)
                    .setStyle(ProgressBarStyle.ASCII)
                    .hideEta()
                    .continuousUpdate()
                    .setUpdateIntervalMillis(terminal ? 250 : 5000)
                    .setConsumer(new DelegatingProgressBarConsumer(this::draw, WIDTH))
                    .build();
        }
        if (bar != null) {
            bar.maxHint(loaded + left).stepTo(loaded).setExtraMessage(outlook());
        }
    }

    /** Ends the bar, and returns a line about the load. */
    String caughtUp() {
        close();
        live = true;
        return String.format(Locale.ROOT, "Caught up after %s in %.1f s.", Console.count(loaded, "change"), seconds());
    }

    boolean isLive() {
        return live;
    }

    /** Counted from the start of the run, which the bar's own figures are not. */
    private String outlook() {
        double rate = Math.max(1, loaded) / seconds();
        long seconds = Math.round(left / rate);
        return String.format(Locale.ROOT, "%.0f/s, %d:%02d left", rate, seconds / 60, seconds % 60);
    }

    private double seconds() {
        return (System.nanoTime() - startNanos) / 1e9;
    }

    private void draw(String line) {
        if (drawing && terminal) {
            overwrite(line);
        } else if (drawing) {
            console.log(Console.Level.INFO, line.strip());
        }
    }

    private void overwrite(String line) {
        console.err().print(Console.CLEAR_LINE + line);
        console.err().flush();
    }

    @Override
    public void close() {
        drawing = false;
        if (bar != null) {
            bar.close();
            bar = null;
        }
        if (terminal) {
            overwrite("");
        }
    }
}
