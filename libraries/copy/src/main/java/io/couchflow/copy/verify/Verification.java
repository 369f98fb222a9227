// SPDX-License-Identifier: Apache-2.0
package io.couchflow.copy.verify;

import static java.util.Objects.requireNonNull;

import io.couchflow.copy.Checkpoint;
import io.couchflow.copy.CopyLayout;
import io.couchflow.copy.CopyPlan;
import io.couchflow.copy.CopyRun;
import io.couchflow.copy.Destination;
import io.couchflow.copy.OptionNames;
import io.couchflow.copy.ShapeSettings;
import io.couchflow.copy.TargetReader;
import io.couchflow.errors.ServerException;
import io.couchflow.errors.TargetException;
import io.couchflow.feed.ChangePage;
import io.couchflow.feed.Reconciliation;
import io.couchflow.feed.Source;
import io.couchflow.feed.SourceType;
import io.couchflow.feed.reconcile.DocumentComparison;
import io.couchflow.json.Json;
import io.couchflow.retry.RetryPolicy;
import io.couchflow.tables.catalog.Catalog;
import io.couchflow.tables.routing.Split;
import java.time.Duration;
import java.util.Collection;
import java.util.Collections;
import java.util.EnumSet;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Consumer;

/**
 * Compares a source with an open target, and repairs the target if asked.
 *
 * @param values whether values are compared also where revisions would tell
 */
public record Verification(
        Destination destination, TargetReader reader, Listener listener, Consumer<String> warnings, boolean values) {
    /** Hears the results. */
    public interface Listener {
        /** Called once for each id that either side has. */
        void compared(DocumentComparison document);

        /** Called once for each id that still differs at the end. */
        void differs(DocumentComparison document);
    }

    /** Checks that the source can be read, and returns the databases that the plan names or matches. */
    public static Set<String> databases(CopyPlan plan, Consumer<String> warnings) throws InterruptedException {
        plan.check(warnings, () -> false);
        try (Source source = plan.open(warnings)) {
            RetryPolicy retry = new RetryPolicy(plan.onePass().retryTimeout(), warnings);
            Set<String> databases = new TreeSet<>(retry.call(source::awaitChanged));
            if (databases.isEmpty()) {
                throw ServerException.fatal(plan.noDatabaseMatches());
            }
            return databases;
        }
    }

    /** Databases that the same settings shaped. */
    private record Group(CopyPlan plan, Set<String> databases) {}

    public void ofOwnCopy(CopyPlan given, Set<String> databases, Duration wait) throws InterruptedException {
        Map<String, Checkpoint> checkpoints = reader.checkpoints(databases);
        if (Collections.disjoint(checkpoints.keySet(), databases)) {
            throw noCopy(databases.iterator().next());
        }
        checkpoints.forEach((database, stored) -> {
            if (stored.position().has(Reconciliation.RELOADING)) {
                throw TargetException.refused(
                        "The reload of " + Json.quote(database) + " has not finished. Wait for it, or run it again.");
            }
        });
        for (Group group : groups(given, databases, checkpoints)) {
            compare(group, CopyLayout.own(reader.ownCatalog(), group.plan()), wait, sameSelection(given, checkpoints));
        }
    }

    public void ofStockSink(CopyPlan plan, Set<String> databases, Catalog catalog, Duration wait)
            throws InterruptedException {
        compare(new Group(plan, databases), CopyLayout.ofStockSink(catalog, plan, databases), wait, page -> {});
    }

    /** Reports the differences, and then reloads under the stored settings. */
    public void repair(CopyPlan given, Set<String> databases) throws InterruptedException {
        Map<String, Checkpoint> checkpoints = reader.checkpoints(databases);
        for (String database : databases) {
            if (!checkpoints.containsKey(database)) {
                throw noCopy(database);
            }
        }
        for (Group group : groups(given, databases, checkpoints)) {
            Set<DocumentComparison.Difference> found = EnumSet.noneOf(DocumentComparison.Difference.class);
            try (CopyComparison comparison = comparison(group, CopyLayout.own(reader.ownCatalog(), group.plan()))) {
                comparison.compareAll(sameSelection(given, checkpoints));
                comparison.forEachDifference(document -> {
                    found.add(requireNonNull(document.difference()));
                    listener.differs(document);
                });
            }
            // Without a body, a reload cannot always tell that a row is in the wrong table, or what a transform makes
            // of it.
            boolean byBody = group.plan().transform() != null
                    || found.contains(DocumentComparison.Difference.ALTERED)
                    || (found.contains(DocumentComparison.Difference.MISPLACED)
                            && group.plan().split() instanceof Split.ByField);
            Reconciliation mode = byBody ? Reconciliation.EVERYTHING : Reconciliation.DIFFERENCES;
            new CopyRun(
                            group.plan().only(group.databases()),
                            destination,
                            new CopyRun.Mode(false, true, mode, true),
                            warnings::accept)
                    .run(() -> false);
        }
    }

    private void compare(Group group, CopyLayout layout, Duration wait, Consumer<ChangePage> check)
            throws InterruptedException {
        try (CopyComparison comparison = comparison(group, layout)) {
            comparison.compareAll(check);
            comparison.awaitLiveCopy(wait);
            comparison.forEachDifference(listener::differs);
            if (comparison.count() > 0) {
                group.databases().stream()
                        .flatMap(database -> layout.tables(database).stream())
                        .distinct()
                        .filter(table -> !reader.has(table))
                        .forEach(table -> warnings.accept(destination + " lacks the table " + table.name() + "."));
            }
        }
    }

    private static Consumer<ChangePage> sameSelection(CopyPlan plan, Map<String, Checkpoint> checkpoints) {
        return page -> {
            Checkpoint stored = checkpoints.get(page.database());
            if (stored != null) {
                plan.sourceType().requireSameSelection(page.database(), stored.position(), page.to());
            }
        };
    }

    private CopyComparison comparison(Group group, CopyLayout layout) {
        CopyPlan plan = group.plan();
        ExpectedValues expected = comparesValues(plan) ? new ExpectedValues(plan, layout, reader.isNested()) : null;
        SourceListing source = new SourceListing(plan, group.databases(), warnings, expected);
        return new CopyComparison(
                source,
                plan.split(),
                group.databases(),
                expected == null ? reader : reader.withValues(),
                layout,
                listener);
    }

    /** A script or a view can give another row for the same revision. */
    private boolean comparesValues(CopyPlan plan) {
        return values
                || plan.transform() != null
                || plan.sourceType().settingsWith(SourceType.Trait.MAKES_BODIES).stream()
                        .anyMatch(setting -> !plan.text(setting).isEmpty());
    }

    /** Fills in what the checkpoints remember, and refuses settings that contradict them. */
    private static Collection<Group> groups(
            CopyPlan given, Set<String> databases, Map<String, Checkpoint> checkpoints) {
        Map<ShapeSettings, Group> groups = new LinkedHashMap<>();
        for (String database : databases) {
            Checkpoint checkpoint = checkpoints.get(database);
            ShapeSettings shape = checkpoint == null ? ShapeSettings.of(given) : checkpoint.shape();
            Group group = groups.computeIfAbsent(shape, unused -> {
                CopyPlan plan = shape.complete(given);
                ShapeSettings.of(plan).require(shape, database);
                return new Group(plan, new TreeSet<>());
            });
            group.databases().add(database);
        }
        return groups.values();
    }

    private TargetException noCopy(String database) {
        return TargetException.refused("Couchflow has made no copy of " + Json.quote(database) + " in " + destination
                + ". Run the copy first. For a stock sink's tables, name the " + OptionNames.CATALOG + ".");
    }
}
