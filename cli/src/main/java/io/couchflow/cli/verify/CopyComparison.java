// SPDX-License-Identifier: Apache-2.0
package io.couchflow.cli.verify;

import static java.util.Objects.requireNonNullElse;

import com.google.common.base.Throwables;
import io.couchflow.copy.TargetReader;
import io.couchflow.feed.ChangePage;
import io.couchflow.feed.Position;
import io.couchflow.json.FieldPath;
import io.couchflow.tables.routing.Split;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.atomic.AtomicBoolean;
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
    private final DifferenceReport tally;
    private ObservationStore differences = new ObservationStore();
    private long count;

    /** It owns the source, and closes it. */
    CopyComparison(
            SourceListing source,
            Split split,
            Set<String> databases,
            TargetReader store,
            CopyLayout layout,
            DifferenceReport tally) {
        this.databases = databases;
        this.layout = layout;
        this.tally = tally;
        this.source = source;
        FieldPath path = split instanceof Split.ByField field && !source.readsBodies() ? field.path() : null;
        this.target = new TargetListing(store, layout, databases, path);
    }

    /**
     * Reads both sides whole. The check sees each page of the source first.
     *
     * @param targetFirst whether the check changes the target, so that the two cannot be read at the same time
     */
    void look(Consumer<ChangePage> check, boolean targetFirst) throws InterruptedException {
        try (ObservationStore seen = new ObservationStore()) {
            AtomicBoolean abandoned = new AtomicBoolean();
            CompletableFuture<Void> rows = CompletableFuture.runAsync(() -> target.readAll(fact -> {
                if (abandoned.get()) {
                    throw new CancellationException();
                }
                seen.add(fact);
            }));
            try {
                if (targetFirst) {
                    rows.join();
                }
                for (String database : databases) {
                    readSource(database, seen, check.andThen(page -> rows.getNow(null)));
                }
                rows.join();
            } catch (CompletionException e) {
                Throwables.throwIfUnchecked(requireNonNullElse(e.getCause(), e));
                throw e;
            } finally {
                abandoned.set(true);
                rows.exceptionally(reported -> null).join();
            }
            sift(seen, dossier -> {
                tally.count(dossier);
                return dossier.fault() != null;
            });
        }
    }

    /** Gives a live copy time: looks at the differences again, until none has gone away for that long. */
    void settle(Duration wait) throws InterruptedException {
        long quietSince = System.nanoTime();
        while (count > 0) {
            boolean last = Duration.ofNanos(System.nanoTime() - quietSince).compareTo(wait) >= 0;
            long before = count;
            lookAgain();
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
    private void lookAgain() throws InterruptedException {
        try (ObservationStore seen = new ObservationStore()) {
            Map<String, List<String>> ids = new HashMap<>();
            differences.forEach(dossier -> {
                seen.add(dossier.wanted().as(Observation.Type.SUSPECTED));
                dossier.facts().forEach(fact -> seen.add(fact.isRow() ? fact.as(Observation.Type.EARLIER_ROW) : fact));
                List<String> ofDatabase = ids.computeIfAbsent(dossier.database(), unused -> new ArrayList<>());
                if (count <= MAX_LOOKUPS) {
                    ofDatabase.add(dossier.id());
                }
            });
            if (count <= MAX_LOOKUPS) {
                target.read(ids, seen::add);
            } else {
                target.readAll(seen::add);
            }
            for (String database : ids.keySet()) {
                readSource(database, seen, page -> {});
            }
            sift(
                    seen,
                    dossier -> dossier.has(Observation.Type.SUSPECTED)
                            && dossier.fault() != null
                            && !dossier.isBeingCopied());
        }
    }

    private void readSource(String database, ObservationStore seen, Consumer<ChangePage> check)
            throws InterruptedException {
        source.read(
                database,
                check.andThen(
                        page -> page.changes().forEach(change -> seen.add(source.fact(database, change, layout)))));
    }

    private void sift(ObservationStore seen, Predicate<DocumentComparison> differs) throws InterruptedException {
        differences.close();
        differences = new ObservationStore();
        count = 0;
        seen.forEach(dossier -> {
            if (differs.test(dossier)) {
                count++;
                differences.add(dossier.wanted());
                dossier.rows().forEach(differences::add);
                if (dossier.has(Observation.Type.SUSPECTED) && dossier.hasChangedInSource()) {
                    differences.add(dossier.wanted().as(Observation.Type.CHANGED));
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

    /** The position up to which a database was compared. */
    Position reached(String database) {
        return source.reached(database);
    }

    @Override
    public void close() {
        try (source) {
            differences.close();
        }
    }
}
