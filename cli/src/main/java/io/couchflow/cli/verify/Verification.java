// SPDX-License-Identifier: Apache-2.0
package io.couchflow.cli.verify;

import io.couchflow.copy.Checkpoint;
import io.couchflow.copy.CopyException;
import io.couchflow.copy.Destination;
import io.couchflow.copy.Plan;
import io.couchflow.copy.Shape;
import io.couchflow.copy.Store;
import io.couchflow.couchdb.CouchDbSource;
import io.couchflow.feed.ChangePage;
import io.couchflow.tables.Catalog;
import io.couchflow.tables.Json;
import java.time.Duration;
import java.util.Collection;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Consumer;

/** The three things that {@code verify} does with an open target. */
record Verification(Destination destination, Store store, Tally tally, Consumer<String> warnings) {
    /** Databases that the same settings shaped. */
    private record Group(Plan plan, Set<String> databases) {}

    void ofOwnCopy(Plan given, Set<String> databases, Duration wait) throws InterruptedException {
        Map<String, Checkpoint> checkpoints = store.checkpoints(databases);
        if (Collections.disjoint(checkpoints.keySet(), databases)) {
            throw noCopy(databases.iterator().next());
        }
        for (Group group : groups(given, databases, checkpoints)) {
            compare(group, Layout.own(store.ownCatalog()), wait, selectingAlike(checkpoints));
        }
    }

    void ofStockSink(Plan plan, Set<String> databases, Catalog catalog, Duration wait) throws InterruptedException {
        compare(new Group(plan, databases), Layout.ofStockSink(catalog, plan, databases), wait, page -> {});
    }

    /** It need not look twice, since it holds the locks. */
    void repair(Plan given, Set<String> databases) throws InterruptedException {
        Map<String, Checkpoint> checkpoints = store.checkpoints(databases);
        for (String database : databases) {
            if (!checkpoints.containsKey(database)) {
                throw noCopy(database);
            }
        }
        for (Group group : groups(given, databases, checkpoints)) {
            try (Repair repair = new Repair(group.plan(), group.databases(), destination, warnings)) {
                Layout layout = Layout.own(store.ownCatalog());
                try (Comparison comparison = comparison(group, layout, repair.writesAll())) {
                    comparison.look(selectingAlike(checkpoints).andThen(repair::listed), repair.writesAll());
                    comparison.forEachDifference(tally::list);
                    repair.mend(comparison, layout);
                }
            }
        }
    }

    private void compare(Group group, Layout layout, Duration wait, Consumer<ChangePage> check)
            throws InterruptedException {
        try (Comparison comparison = comparison(group, layout, false)) {
            comparison.look(check, false);
            comparison.settle(wait);
            comparison.forEachDifference(tally::list);
            if (comparison.count() > 0) {
                group.databases().stream()
                        .flatMap(database -> layout.tables(database).stream())
                        .distinct()
                        .filter(table -> !store.has(table))
                        .forEach(table -> warnings.accept(destination + " lacks the table " + table.name() + "."));
            }
        }
    }

    private static Consumer<ChangePage> selectingAlike(Map<String, Checkpoint> checkpoints) {
        return page -> {
            Checkpoint stored = checkpoints.get(page.database());
            if (stored != null && !CouchDbSource.selectAlike(stored.position(), page.to())) {
                throw CopyException.refused("The copy of " + Json.quote(page.database()) + " was made with other"
                        + " couchdb.include.* settings, or its view has changed since. Give the same settings with"
                        + " --set, or let the copy catch up first.");
            }
        };
    }

    private Comparison comparison(Group group, Layout layout, boolean wantsBodies) {
        Plan plan = group.plan();
        SourceSide source = new SourceSide(plan, warnings, wantsBodies || SourceSide.needsBodies(plan));
        return new Comparison(source, plan.split(), group.databases(), store, layout, tally);
    }

    /** Fills in what the checkpoints remember, and refuses settings that contradict them. */
    private static Collection<Group> groups(Plan given, Set<String> databases, Map<String, Checkpoint> checkpoints) {
        Map<Shape, Group> groups = new LinkedHashMap<>();
        for (String database : databases) {
            Checkpoint checkpoint = checkpoints.get(database);
            Shape shape = checkpoint == null ? Shape.of(given) : checkpoint.shape();
            Group group = groups.computeIfAbsent(shape, unused -> {
                Plan plan = shape.complete(given);
                Shape.of(plan).require(shape, database);
                return new Group(plan, new TreeSet<>());
            });
            group.databases().add(database);
        }
        return groups.values();
    }

    private CopyException noCopy(String database) {
        return CopyException.refused("Couchflow has made no copy of " + Json.quote(database) + " in " + destination
                + ". Run the copy first. For a stock sink's tables, give --catalog-servers.");
    }
}
