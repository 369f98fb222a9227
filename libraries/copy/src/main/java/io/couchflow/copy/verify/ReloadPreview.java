// SPDX-License-Identifier: Apache-2.0
package io.couchflow.copy.verify;

import io.couchflow.copy.Checkpoint;
import io.couchflow.copy.CopyLayout;
import io.couchflow.copy.CopyPlan;
import io.couchflow.copy.Destination;
import io.couchflow.copy.Target;
import io.couchflow.copy.TargetReader;
import io.couchflow.feed.Listing;
import io.couchflow.feed.Position;
import io.couchflow.feed.Reconciliation;
import io.couchflow.feed.Source;
import io.couchflow.feed.reconcile.DocumentComparison;
import io.couchflow.retry.RetryPolicy;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;

/** Finds out what a reload would do. It changes nothing, and may run beside the copy. */
public record ReloadPreview(CopyPlan plan, Destination destination, Consumer<String> warnings) {
    /**
     * What would happen to one database's copy.
     *
     * @param changes how its settings and columns would change, a line each
     */
    public record Outcome(String database, long written, long removed, List<String> changes) {}

    private static final class Counter implements Verification.Listener {
        long live;
        long outdated;
        long extra;

        @Override
        public void compared(DocumentComparison document) {
            live += document.isLive() ? 1 : 0;
            outdated += document.isLive() && document.difference() != null ? 1 : 0;
            extra += document.isLive() ? 0 : document.rows().size();
        }

        @Override
        public void differs(DocumentComparison document) {}
    }

    /** Takes the least that the user asked for, which changed settings may raise. */
    public void run(Reconciliation least, Consumer<Outcome> outcomes) throws InterruptedException {
        Set<String> databases = Verification.databases(plan, warnings);
        try (TargetReader reader = destination.inspect(false)) {
            Map<String, Checkpoint> checkpoints = reader.checkpoints(databases);
            if (checkpoints.isEmpty()) {
                throw destination.nothingToReload();
            }
            checkpoints.forEach((database, stored) -> stored.shape().requireNamedIn(plan, database));
            CopyLayout layout = CopyLayout.own(reader.ownCatalog(), plan);
            try (Target target = destination.openToRepair(plan, warnings);
                    Source source = plan.open(warnings)) {
                for (String database : databases) {
                    Checkpoint stored = checkpoints.get(database);
                    List<String> changes = new ArrayList<>();
                    if (stored != null) {
                        stored.shape().describeChanges(plan).ifPresent(changes::add);
                        changes.addAll(target.planReshape(database));
                    }
                    boolean everything = stored == null
                            || least == Reconciliation.EVERYTHING
                            || !changes.isEmpty()
                            || isOutdated(stored, source.listing(database));
                    Counter counts = count(database, reader, layout);
                    outcomes.accept(
                            new Outcome(database, everything ? counts.live : counts.outdated, counts.extra, changes));
                }
            }
        }
    }

    private boolean isOutdated(Checkpoint stored, Listing listing) throws InterruptedException {
        Position position = stored.position();
        return stored.shape().mayDifferFrom(plan)
                || position.has(Reconciliation.REWRITING)
                || position.get(Reconciliation.MARK).orElse(null) == Reconciliation.EVERYTHING
                || new RetryPolicy(plan.onePass().retryTimeout(), warnings)
                        .call(() -> listing.fetcher(position))
                        .isEmpty();
    }

    private Counter count(String database, TargetReader reader, CopyLayout layout) throws InterruptedException {
        Counter counts = new Counter();
        SourceListing source = new SourceListing(plan, Set.of(database), warnings, null);
        try (CopyComparison comparison =
                new CopyComparison(source, plan.split(), Set.of(database), reader, layout, counts)) {
            comparison.compareAll(page -> {});
        }
        return counts;
    }
}
