// SPDX-License-Identifier: Apache-2.0
package io.couchflow.copy.verify;

import static java.util.Objects.requireNonNull;

import io.couchflow.copy.CopyPlan;
import io.couchflow.copy.Destination;
import io.couchflow.copy.Target;
import io.couchflow.feed.Change;
import io.couchflow.feed.ChangePage;
import io.couchflow.feed.Position;
import io.couchflow.tables.catalog.Table;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;

/**
 * Makes one of Couchflow's own targets equal to one listing of the source, and then gives it the position of that listing.
 * A second listing might come from other replicas, whose differences the stored position would never bring. So rows are
 * written from the listing itself, or from the very revisions that it names.
 */
final class Repair implements AutoCloseable {
    private static final int IDS_PER_BATCH = 10_000;

    private final CopyPlan plan;
    private final Consumer<String> warnings;
    private final Target target;
    private final Map<String, Position> stored = new TreeMap<>();
    private final boolean writesAll;

    private final Map<Table, List<String>> toDelete = new HashMap<>();
    private final Map<String, List<Change>> toFetch = new HashMap<>();
    private int batched;

    /** Takes the same locks as a run. */
    Repair(CopyPlan plan, Set<String> databases, Destination destination, Consumer<String> warnings) {
        this.plan = plan;
        this.warnings = warnings;
        this.target = destination.openToRepair(plan, warnings);
        try {
            stored.putAll(target.adopt(databases, Set.of()));
        } catch (RuntimeException e) {
            target.close();
            throw e;
        }
        // Where a revision cannot be fetched, or does not tell whether its row is right.
        this.writesAll = plan.transform() != null
                || !stored.values().stream()
                        .allMatch(position -> plan.sourceType().canRepairByRevision(plan.config(), position));
    }

    /** Whether {@link #listed} writes every row, and so needs bodies and a target that has been read to its end. */
    boolean writesAll() {
        return writesAll;
    }

    /** Hears each page of the listing. */
    void listed(ChangePage page) {
        if (writesAll) {
            write(page.database(), page.changes());
        }
    }

    void mend(CopyComparison comparison, CopyLayout layout) throws InterruptedException {
        try (SourceListing source = new SourceListing(plan, warnings, true)) {
            comparison.forEachDifference(document -> {
                add(document, layout);
                if (++batched >= IDS_PER_BATCH) {
                    flush(source);
                }
            });
            flush(source);
        }
        for (String database : stored.keySet()) {
            store(database, comparison.reached(database), List.of(), true);
        }
    }

    private void add(DocumentComparison document, CopyLayout layout) {
        begin(document.database());
        document.rows().stream()
                .filter(document::shouldDelete)
                .forEach(row -> toDelete.computeIfAbsent(
                                layout.catalog().tableNamed(row.table()), unused -> new ArrayList<>())
                        .add(row.id()));
        if (document.isLive() && !writesAll) {
            Observation listed = document.inSource();
            toFetch.computeIfAbsent(document.database(), unused -> new ArrayList<>())
                    .add(new Change(listed.documentId(), listed.rev(), null, null));
        }
    }

    private void flush(SourceListing source) throws InterruptedException {
        toDelete.forEach(target::delete);
        for (Map.Entry<String, List<Change>> listed : toFetch.entrySet()) {
            source.fetch(listed.getKey(), listed.getValue(), page -> write(page.database(), page.changes()));
        }
        toDelete.clear();
        toFetch.clear();
        batched = 0;
    }

    private void write(String database, List<Change> changes) {
        begin(database);
        store(database, position(database), changes, false);
    }

    /**
     * Until the end the old position stays, so a repair that is cut short hides no restore. It is marked before any row
     * changes, because the listing's replicas may be behind those that it follows.
     */
    private void begin(String database) {
        Position old = position(database);
        Position marked = plan.sourceType().duringRepair(old);
        if (!marked.equals(old)) {
            store(database, marked, List.of(), false);
        }
    }

    private void store(String database, Position to, List<Change> changes, boolean caughtUp) {
        target.write(new ChangePage(database, position(database), to, changes, caughtUp, 0));
        stored.put(database, to);
    }

    private Position position(String database) {
        return requireNonNull(stored.get(database));
    }

    @Override
    public void close() {
        target.close();
    }
}
