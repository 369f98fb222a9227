// SPDX-License-Identifier: Apache-2.0
package io.couchflow.copy;

import com.google.common.collect.Maps;
import com.google.common.collect.Sets;
import io.couchflow.errors.SettingsException;
import io.couchflow.errors.TargetException;
import io.couchflow.feed.ChangePage;
import io.couchflow.feed.FeedReader;
import io.couchflow.feed.FeedSettings;
import io.couchflow.feed.Position;
import io.couchflow.feed.ReaderSettings;
import io.couchflow.feed.Reconciliation;
import io.couchflow.feed.reconcile.ReconcilingSource;
import io.couchflow.retry.RetryPolicy;
import io.couchflow.tables.TableSettings;
import io.couchflow.tables.catalog.Table;
import io.couchflow.tables.routing.Split;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** One run: it follows a source into a destination, and starts over from the checkpoints after an outage of the target. */
public final class CopyRun {
    /** For the first connection only: a target that has never worked is more likely misconfigured than down. */
    private static final Duration FIRST_TIMEOUT = Duration.ofSeconds(3);

    /** Under a split, each change may need a delete in every table of its database. Pages shrink to stay below this. */
    private static final int MAX_DELETES_PER_PAGE = 1_000_000;

    private static final Duration POLL_WAIT = Duration.ofMillis(100);

    /** Hears how a run is going. */
    public interface Listener {
        default void wrote(ChangePage page) {}

        /** Any thread may call. */
        void warn(String line);

        /** Of something that is worth knowing, and needs no action. Any thread may call. */
        default void inform(String line) {}

        /** Of a new table or column. */
        default void grew(String line) {
            inform(line);
        }

        /** Called once, when the databases that were there at the start have caught up. */
        default void caughtUp(List<Table> tables, List<String> notes) {
            notes.forEach(this::warn);
        }
    }

    /**
     * How a run begins and ends.
     *
     * @param reset whether each database's copy is dropped first
     * @param once whether the run ends on catching up
     * @param reload the least that each database's copy is first reconciled by, under the plan's settings, or null
     * @param repairs whether that reload keeps to the stored settings, and leaves columns and views alone
     */
    public record Mode(
            boolean reset, boolean once, @Nullable Reconciliation reload, boolean repairs) {
        public Mode(boolean reset, boolean once) {
            this(reset, once, null, false);
        }
    }

    private final CopyPlan plan;
    private final Destination destination;
    private final Mode mode;
    private final Listener listener;
    private final Set<String> adopted = ConcurrentHashMap.newKeySet();
    private final PathWatch paths;
    private final Reloads reloads;
    private final SchemaChanges schema;
    private final CopyMetrics metrics;
    private volatile int mostTables = 1;
    private boolean opened;
    private boolean inOutage;
    private boolean caughtUp;

    public CopyRun(CopyPlan plan, Destination destination, Mode mode, Listener listener) {
        this.plan = plan;
        this.destination = destination;
        this.mode = mode;
        this.listener = listener;
        this.paths = new PathWatch(plan);
        this.reloads = new Reloads(plan, destination, mode, listener);
        this.schema = new SchemaChanges(TableSettings.columns(plan.config()), listener);
        this.metrics = new CopyMetrics(new FeedSettings(plan.config()).connections(), System::nanoTime);
    }

    public CopyMetrics metrics() {
        return metrics;
    }

    /** Returns after the page that it is writing when it is told to stop. */
    public void run(BooleanSupplier stop) throws InterruptedException {
        // Before the target is touched: a mistyped password or script must not cost the tables that a reset drops.
        plan.check(listener::warn, stop);
        Duration timeout = plan.retryTimeout(mode.once() ? CopyPlan.ONCE_TIMEOUT : ReaderSettings.FOR_EVER);
        RetryPolicy retry = new RetryPolicy(plan.retryTimeout(FIRST_TIMEOUT), timeout, listener::warn);
        try (ScriptTransform transform = new ScriptTransform(plan)) {
            while (!stop.getAsBoolean()) {
                try {
                    follow(transform, retry, stop);
                    return;
                } catch (TargetException e) {
                    long delayMs = retry.delayAfter(e, e.reason() == TargetException.Reason.OUTAGE);
                    inOutage = opened;
                    metrics.targetFailed(e);
                    pause(delayMs, stop);
                }
            }
        }
    }

    static void pause(long millis, BooleanSupplier stop) throws InterruptedException {
        for (long left = millis; left > 0 && !stop.getAsBoolean(); left -= POLL_WAIT.toMillis()) {
            Thread.sleep(POLL_WAIT.toMillis());
        }
    }

    private void follow(ScriptTransform transform, RetryPolicy retry, BooleanSupplier stop)
            throws InterruptedException {
        ReaderSettings settings = plan.readerSettings(mode.once(), () -> MAX_DELETES_PER_PAGE / mostTables);
        try (Target target = mode.repairs()
                        ? destination.openToRepair(plan, listener::warn)
                        : destination.open(plan, listener::warn);
                TargetContents contents = new TargetContents(destination, plan)) {
            if (!opened) {
                opened = true;
                retry.succeeded();
            }
            CatchUpTracker tracker = new CatchUpTracker();
            ReconcilingSource source =
                    new ReconcilingSource(plan.open(listener::warn), contents, settings.retryTimeout(), listener::warn);
            try (FeedReader reader =
                    new FeedReader(source, found -> adopt(target, found), settings, listener::warn, tracker, metrics)) {
                while (!stop.getAsBoolean() && !(caughtUp && mode.once())) {
                    metrics.polling();
                    ChangePage page = reader.poll(POLL_WAIT);
                    if (page != null) {
                        write(target, transform.apply(page), retry);
                        source.written(page);
                        tracker.wrote(page);
                        metrics.wrote(page, target.metrics());
                    }
                    if (!caughtUp && tracker.allCaughtUp()) {
                        reportCaughtUp(target, tracker.databases());
                    }
                }
            }
        }
    }

    /** Called on one of the reader's threads. */
    private synchronized Map<String, Position> adopt(Target target, Set<String> databases) {
        Set<String> reset = mode.reset() ? Set.copyOf(Sets.difference(databases, adopted)) : Set.of();
        try {
            Map<String, Checkpoint> stored = target.adopt(databases, reset);
            adopted.addAll(databases);
            Map<String, Position> positions = reloads.resume(target, databases, stored);
            databases.forEach(database -> schema.adopted(database, target.tables(database)));
            databases.forEach(database -> countTables(target, database));
            return Map.copyOf(Maps.transformValues(positions, paths::resume));
        } catch (TargetException e) {
            // The server may not have noticed yet that this run's own last connection is lost.
            boolean mayBeOurs = e.reason() == TargetException.Reason.SECOND_RUN && adopted.containsAll(databases);
            throw mayBeOurs ? new TargetException(TargetException.Reason.OUTAGE, String.valueOf(e.getMessage())) : e;
        }
    }

    private void countTables(Target target, String database) {
        mostTables = Math.max(mostTables, target.tables(database).size());
    }

    private synchronized void write(Target target, ChangePage page, RetryPolicy retry) {
        target.write(reloads.beforeWrite(target, paths.observe(page)));
        reloads.wrote(page);
        countTables(target, page.database());
        schema.written(target.tables(page.database()));
        // An empty page at the same position is not written, so it does not show that the target is back.
        if (!page.changes().isEmpty() || !page.to().equals(page.from())) {
            retry.succeeded();
            if (inOutage) {
                inOutage = false;
                listener.warn(destination + " takes changes again.");
            }
        }
        listener.wrote(page);
    }

    private synchronized void reportCaughtUp(Target target, Set<String> databases) {
        List<Table> tables = databases.stream()
                .flatMap(database -> target.tables(database).stream())
                .distinct()
                .sorted(Comparator.comparing(Table::name))
                .toList();
        List<String> notes = new ArrayList<>(target.notes());
        notes.addAll(paths.report());
        if (databases.isEmpty()) {
            notes.add(plan.noDatabaseMatches());
        }
        if (!(plan.split() instanceof Split.None)
                && !tables.isEmpty()
                && tables.stream().allMatch(table -> table.route().value() == null)) {
            notes.add("No document has a value to split by, so all are in one table. Is the split spelt right?");
        }
        caughtUp = true;
        listener.caughtUp(tables, notes);
        List<String> mistakes = target.mistakes();
        mistakes.forEach(listener::warn);
        if (mode.once() && !mistakes.isEmpty()) {
            throw new SettingsException("The tables are up to date, but not all views are.");
        }
    }
}
