// SPDX-License-Identifier: Apache-2.0
package io.couchflow.copy.verify;

import io.couchflow.copy.CopyLayout;
import io.couchflow.copy.TargetListing;
import io.couchflow.copy.TargetReader;
import io.couchflow.feed.ChangePage;
import io.couchflow.feed.reconcile.DocumentComparison;
import io.couchflow.feed.reconcile.Observation;
import io.couchflow.feed.reconcile.ObservationStore;
import io.couchflow.json.FieldPath;
import io.couchflow.tables.routing.Split;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Predicate;

/** Compares some databases that one plan shaped with their copy. */
final class CopyComparison implements AutoCloseable {
    private static final Duration PAUSE = Duration.ofMillis(250);
    /** Past this many differences, the tables are read whole again. */
    private static final int MAX_LOOKUPS = 20_000;

    private final Set<String> databases;
    private final CopyLayout layout;
    private final SourceListing source;
    private final TargetListing target;
    private final Verification.Listener listener;
    private ObservationStore differences = new ObservationStore();
    private long count;

    /** It owns the source, and closes it. */
    CopyComparison(
            SourceListing source,
            Split split,
            Set<String> databases,
            TargetReader reader,
            CopyLayout layout,
            Verification.Listener listener) {
        this.databases = databases;
        this.layout = layout;
        this.listener = listener;
        this.source = source;
        FieldPath path = split instanceof Split.ByField field && !source.readsBodies()
                ? field.paths().get(0)
                : null;
        this.target = new TargetListing(reader, layout, databases, path);
    }

    /** Reads both sides whole. The check sees each page of the source first. */
    void compareAll(Consumer<ChangePage> check) throws InterruptedException {
        try (ObservationStore seen = new ObservationStore()) {
            seen.addAll(target::readAll, documents -> {
                for (String database : databases) {
                    readSource(database, documents, check);
                }
            });
            keepDifferences(seen, document -> {
                listener.compared(document);
                return document.difference() != null;
            });
        }
    }

    /** Rechecks the differences, which a live copy may still remove, until none has gone away for that long. */
    void awaitLiveCopy(Duration wait) throws InterruptedException {
        long quietSince = System.nanoTime();
        while (count > 0) {
            boolean last = Duration.ofNanos(System.nanoTime() - quietSince).compareTo(wait) >= 0;
            long before = count;
            recheck();
            if (count < before) {
                quietSince = System.nanoTime();
            } else if (last) {
                return;
            } else {
                Thread.sleep(PAUSE.toMillis());
            }
        }
    }

    /** The source is read after the target, so that no row can be newer than what is known of its document. */
    private void recheck() throws InterruptedException {
        try (ObservationStore seen = new ObservationStore()) {
            Map<String, List<String>> ids = new HashMap<>();
            differences.forEach(document -> {
                seen.add(document.inSource().as(Observation.Type.SUSPECTED));
                document.observations()
                        .forEach(observation -> seen.add(
                                observation.isRow() ? observation.as(Observation.Type.EARLIER_ROW) : observation));
                List<String> ofDatabase = ids.computeIfAbsent(document.database(), unused -> new ArrayList<>());
                if (count <= MAX_LOOKUPS) {
                    ofDatabase.add(document.id());
                }
            });
            if (count <= MAX_LOOKUPS) {
                target.read(ids, seen::add);
            } else {
                target.readAll(seen::add);
            }
            for (String database : ids.keySet()) {
                readSource(database, seen::add, page -> {});
            }
            keepDifferences(
                    seen,
                    document -> document.has(Observation.Type.SUSPECTED)
                            && document.difference() != null
                            && !document.isBeingCopied());
        }
    }

    private void readSource(String database, Consumer<Observation> seen, Consumer<ChangePage> check)
            throws InterruptedException {
        source.read(
                database,
                check.andThen(page ->
                        page.changes().forEach(change -> seen.accept(source.observation(database, change, layout)))));
    }

    private void keepDifferences(ObservationStore seen, Predicate<DocumentComparison> differs)
            throws InterruptedException {
        differences.close();
        differences = new ObservationStore();
        count = 0;
        seen.forEach(document -> {
            if (differs.test(document)) {
                count++;
                differences.add(document.inSource());
                document.rows().forEach(differences::add);
                if (document.has(Observation.Type.SUSPECTED) && document.hasChangedInSource()) {
                    differences.add(document.inSource().as(Observation.Type.CHANGED));
                }
            }
        });
    }

    long count() {
        return count;
    }

    void forEachDifference(ObservationStore.Visitor action) throws InterruptedException {
        differences.forEach(action);
    }

    @Override
    public void close() {
        try (source) {
            differences.close();
        }
    }
}
