// SPDX-License-Identifier: Apache-2.0
package io.couchflow.copy;

import com.google.common.collect.Maps;
import com.google.common.collect.Sets;
import io.couchflow.couchdb.CouchDbSettings;
import io.couchflow.errors.TargetException;
import io.couchflow.feed.ChangePage;
import io.couchflow.feed.FeedReader;
import io.couchflow.feed.FeedSettings;
import io.couchflow.feed.Position;
import io.couchflow.feed.ReaderSettings;
import io.couchflow.retry.RetryPolicy;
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
import java.util.function.IntSupplier;
import org.apache.kafka.common.config.ConfigException;

/** One run: it follows a source into a destination, and starts over from the checkpoints when the target was away. */
public final class CopyRun {
    /** A target that has never worked is more likely misconfigured than down. */
    private static final Duration FIRST_PATIENCE = Duration.ofSeconds(3);
    /** A cluster takes over a minute to give up on a frozen node, and may answer nothing until then. */
    private static final Duration CHECK_PATIENCE = Duration.ofMinutes(3);
    /** A script that waits for a single pass should hear of an outage. */
    private static final Duration ONCE_PATIENCE = Duration.ofMinutes(2);
    /** The server's scan of a large database for a list of ids fails by timing out until the timeout has grown. */
    private static final Duration SLOW_ONCE_PATIENCE = Duration.ofHours(1);

    /** Bounds a page in which every change clears every table of a split. */
    private static final int MAX_DELETES_PER_PAGE = 1_000_000;

    private static final Duration POLL_WAIT = Duration.ofMillis(100);

    /** Hears how a run is going. */
    public interface Listener {
        default void wrote(ChangePage page) {}

        /** Any thread may call. */
        void warn(String line);

        /** Called once, when the databases that were there at the start have caught up. */
        void caughtUp(List<Table> tables, List<String> notes);
    }

    /**
     * How a run begins and ends.
     *
     * @param reset whether each database's copy is dropped first
     * @param once whether the run ends on catching up
     */
    public record Mode(boolean reset, boolean once) {}

    private final CopyPlan plan;
    private final Destination destination;
    private final Mode mode;
    private final Listener listener;
    private final Set<String> adopted = ConcurrentHashMap.newKeySet();
    private final PathWatch paths;
    private volatile int widestSplit = 1;
    private boolean opened;
    private boolean away;
    private boolean caughtUp;

    public CopyRun(CopyPlan plan, Destination destination, Mode mode, Listener listener) {
        this.plan = plan;
        this.destination = destination;
        this.mode = mode;
        this.listener = listener;
        this.paths = new PathWatch(plan);
    }

    /** Returns after the page that it is writing when it is told to stop. */
    public void run(BooleanSupplier stop) throws InterruptedException {
        // Before the target is touched: a mistyped password or script must not cost the tables that a reset drops.
        plan.check(listener::warn, stop);
        try (ScriptTransform transform = new ScriptTransform(plan)) {
            run(transform, stop);
        }
    }

    private void run(ScriptTransform transform, BooleanSupplier stop) throws InterruptedException {
        Duration patience = patience(plan, mode.once() ? ONCE_PATIENCE : ReaderSettings.FOR_EVER);
        RetryPolicy retry = new RetryPolicy(patience(plan, FIRST_PATIENCE), patience, listener::warn);
        while (!stop.getAsBoolean()) {
            try {
                follow(transform, retry, stop);
                return;
            } catch (TargetException e) {
                long delayMs = retry.delayAfter(e, e.reason() == TargetException.Reason.OUTAGE);
                away = opened;
                pause(delayMs, stop);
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
        ReaderSettings pace = pace(plan, mode.once(), () -> MAX_DELETES_PER_PAGE / widestSplit);
        try (Target target = destination.open(plan, listener::warn)) {
            if (!opened) {
                opened = true;
                retry.succeeded();
            }
            CatchUpTracker backlog = new CatchUpTracker();
            try (FeedReader reader = FeedReader.start(
                    plan.open(listener::warn), found -> adopt(target, found), pace, listener::warn, backlog)) {
                while (!stop.getAsBoolean() && !(caughtUp && mode.once())) {
                    ChangePage page = reader.poll(POLL_WAIT);
                    if (page != null) {
                        write(target, transform.apply(page), retry);
                        backlog.wrote(page);
                    }
                    if (!caughtUp && backlog.isCleared()) {
                        announce(target, backlog.databases());
                    }
                }
            }
        }
    }

    /** The reader's own thread calls this. */
    private synchronized Map<String, Position> adopt(Target target, Set<String> databases) {
        Set<String> reset = mode.reset() ? Set.copyOf(Sets.difference(databases, adopted)) : Set.of();
        try {
            Map<String, Position> positions = target.adopt(databases, reset);
            adopted.addAll(databases);
            databases.forEach(database -> noteWidth(target, database));
            return Map.copyOf(Maps.transformValues(positions, paths::resume));
        } catch (TargetException e) {
            // The server may not have noticed yet that this run's own last connection is lost.
            boolean mayBeOurs = e.reason() == TargetException.Reason.SECOND_RUN && adopted.containsAll(databases);
            throw mayBeOurs ? new TargetException(TargetException.Reason.OUTAGE, String.valueOf(e.getMessage())) : e;
        }
    }

    private void noteWidth(Target target, String database) {

        widestSplit = Math.max(widestSplit, target.tables(database).size());
    }

    private synchronized void write(Target target, ChangePage page, RetryPolicy retry) {
        target.write(paths.observe(page));
        noteWidth(target, page.database());
        // A page that moves nothing is not written, and proves nothing.
        if (!page.changes().isEmpty() || !page.to().equals(page.from())) {
            retry.succeeded();
            if (away) {
                away = false;
                listener.warn(destination + " takes changes again.");
            }
        }
        listener.wrote(page);
    }

    private synchronized void announce(Target target, Set<String> databases) {
        List<Table> tables = databases.stream()
                .flatMap(database -> target.tables(database).stream())
                .sorted(Comparator.comparing(Table::name))
                .toList();
        List<String> notes = new ArrayList<>(target.notes());
        notes.addAll(paths.report());
        if (databases.isEmpty()) {
            notes.add("No database matches " + CouchDbSettings.DATABASES_REGEX + ", which must match a whole name.");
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
            throw new ConfigException("The tables are up to date, but not all views are.");
        }
    }

    /** For other commands that read a source once, after {@link CopyPlan#check}. */
    public static ReaderSettings paceOfOnePass(CopyPlan plan) {
        return pace(plan, true, () -> Integer.MAX_VALUE);
    }

    static ReaderSettings paceOfCheck(CopyPlan plan) {
        return new ReaderSettings(1, () -> 1, patience(plan, CHECK_PATIENCE));
    }

    private static ReaderSettings pace(CopyPlan plan, boolean once, IntSupplier pageLimit) {
        FeedSettings settings = new FeedSettings(plan.config());
        boolean startsSlowly = !plan.text(CouchDbSettings.IDS).isEmpty();
        Duration oncePatience = startsSlowly ? SLOW_ONCE_PATIENCE : ONCE_PATIENCE;
        Duration patience = patience(plan, once ? oncePatience : ReaderSettings.FOR_EVER);
        return new ReaderSettings(
                settings.connections(), () -> Math.min(settings.batchSize(), pageLimit.getAsInt()), patience);
    }

    private static Duration patience(CopyPlan plan, Duration usual) {
        Duration given = new FeedSettings(plan.config()).retryTimeout();
        return given.equals(ReaderSettings.FOR_EVER) ? usual : given;
    }
}
