// SPDX-License-Identifier: Apache-2.0
package io.couchflow.copy;

import static java.util.Objects.requireNonNull;

import io.couchflow.feed.Change;
import io.couchflow.feed.ChangePage;
import io.couchflow.feed.Mark;
import io.couchflow.feed.Position;
import io.couchflow.feed.Reconciliation;
import io.couchflow.json.Json;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

/** Begins a run's reloads, changes the columns before and after each, and tells the user how reconciling goes. */
final class Reloads {
    /** The columns are changing. It is the command's own mark, which no feed sees. */
    private static final Mark<Boolean> RESHAPING = Mark.flag("reshaping");

    private static final class Counts {
        long written;
        long removed;
    }

    private final CopyPlan plan;
    private final Destination destination;
    private final ShapeSettings shape;
    private final CopyRun.Mode mode;
    private final CopyRun.Listener listener;
    private final Set<String> marked = new HashSet<>();
    private final Set<String> reshaping = new HashSet<>();
    private final Map<String, Counts> underWay = new HashMap<>();

    Reloads(CopyPlan plan, Destination destination, CopyRun.Mode mode, CopyRun.Listener listener) {
        this.plan = plan;
        this.destination = destination;
        this.shape = ShapeSettings.of(plan);
        this.mode = mode;
        this.listener = listener;
    }

    /** Returns where each database goes on. Whatever is refused is refused before any of them is changed. */
    Map<String, Position> resume(Target target, Set<String> databases, Map<String, Checkpoint> stored) {
        // A first load into a mistyped target would pass for a reload. A run that goes on following may begin with one.
        if (mode.reload() != null && mode.once() && marked.isEmpty() && stored.isEmpty()) {
            throw destination.nothingToReload();
        }
        Map<String, Position> positions = new TreeMap<>();
        stored.forEach((database, checkpoint) -> positions.put(database, start(target, database, checkpoint)));
        positions.replaceAll((database, position) -> {
            Position before = requireNonNull(stored.get(database)).position();
            if (isReloadDue(database)) {
                requireNonNull(stored.get(database))
                        .shape()
                        .describeChanges(plan)
                        .ifPresent(line -> listener.inform(Json.quote(database) + ": " + line));
                // With the new settings, in one step: from here on an ordinary run finishes the reload.
                target.write(new ChangePage(database, before, position, List.of(), false, 0));
            } else if (position.has(Reconciliation.RELOADING) && !underWay.containsKey(database)) {
                listener.warn("The reload of " + Json.quote(database) + " was not finished, and goes on now.");
            }
            if (position.has(RESHAPING)) {
                target.beginReshape(database);
                reshaping.add(database);
            }
            return position.without(RESHAPING);
        });
        marked.addAll(databases);
        return positions;
    }

    private boolean isReloadDue(String database) {
        return mode.reload() != null && !marked.contains(database);
    }

    private Position start(Target target, String database, Checkpoint stored) {
        Position position = stored.position();
        if (!isReloadDue(database) || mode.repairs()) {
            shape.require(stored.shape(), database);
            return isReloadDue(database) ? requireNonNull(mode.reload()).reload(position) : position;
        }
        stored.shape().requireNamedIn(plan, database);
        // Columns that are still changing have been changing since before the rows that are already rewritten.
        boolean columnsChange = !target.planReshape(database).isEmpty() && !position.has(RESHAPING);
        boolean changed = stored.shape().mayDifferFrom(plan);
        Reconciliation needed = changed || columnsChange ? Reconciliation.EVERYTHING : requireNonNull(mode.reload());
        return needed.reload(position).with(RESHAPING, true);
    }

    /** Returns the page as it is to be stored. The one that ends a reload has no changes. */
    ChangePage beforeWrite(Target target, ChangePage page) {
        String database = page.database();
        if (!reshaping.contains(database)) {
            return page;
        }
        if (page.to().has(Reconciliation.RELOADING)) {
            return page.between(page.from().with(RESHAPING, true), page.to().with(RESHAPING, true));
        }
        target.finishReshape(database).forEach(listener::warn);
        reshaping.remove(database);
        return page;
    }

    void wrote(ChangePage page) {
        String database = page.database();
        Reconciliation doing = page.to().get(Reconciliation.MARK).orElse(null);
        if (doing != null && !underWay.containsKey(database)) {
            underWay.put(database, new Counts());
            listener.inform((page.to().has(Reconciliation.RELOADING) ? "Reloading " : "Reconciling ")
                    + Json.quote(database)
                    + (page.to().has(Reconciliation.REWRITING) || doing == Reconciliation.EVERYTHING
                            ? ": every row is written again."
                            : doing == Reconciliation.GONE
                                    ? ": looking for the rows of purged documents."
                                    : ": comparing ids and revisions."));
        }
        Counts counts = underWay.get(database);
        if (counts == null) {
            return;
        }
        boolean compares = doing == Reconciliation.DIFFERENCES && !page.to().has(Reconciliation.REWRITING);
        for (Change change : page.changes()) {
            counts.written += change.json() != null && (compares || page.to().has(Reconciliation.REWRITING)) ? 1 : 0;
            counts.removed += change.purged() || (compares && change.json() == null && change.table() == null) ? 1 : 0;
        }
        if (doing == null) {
            underWay.remove(database);
            listener.inform(String.format(
                    Locale.ROOT,
                    "Reconciled %s: %,d written, and %,d removed that the source no longer has.",
                    Json.quote(database),
                    counts.written,
                    counts.removed));
        }
    }
}
