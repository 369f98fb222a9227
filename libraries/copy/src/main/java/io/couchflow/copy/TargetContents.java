// SPDX-License-Identifier: Apache-2.0
package io.couchflow.copy;

import com.google.common.base.Stopwatch;
import com.google.common.base.Strings;
import io.couchflow.feed.Change;
import io.couchflow.feed.reconcile.CopyContents;
import io.couchflow.feed.reconcile.Observation;
import io.couchflow.json.FieldPath;
import io.couchflow.tables.routing.Router;
import io.couchflow.tables.routing.Split;
import java.time.Duration;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The rows of one of Couchflow's own targets, read on a connection of their own while the copy goes on. */
final class TargetContents implements CopyContents, AutoCloseable {
    /** Long enough that many databases share one reading of the catalog, and too short for a connection to go stale. */
    private static final Duration REUSE = Duration.ofSeconds(10);

    private record Opened(TargetReader reader, CopyLayout layout, Stopwatch age) {}

    private final Destination destination;
    private final CopyPlan plan;
    private final Split split;
    private @Nullable Opened opened;

    TargetContents(Destination destination, CopyPlan plan) {
        this.destination = destination;
        this.plan = plan;
        this.split = plan.split();
    }

    @Override
    public synchronized void read(String database, Consumer<Observation> rows) {
        if (!destination.keepsRows()) {
            return;
        }
        try {
            Opened target = open();
            FieldPath path =
                    split instanceof Split.ByField field && field.paths().size() == 1
                            ? field.paths().get(0)
                            : null;
            new TargetListing(target.reader(), target.layout(), Set.of(database), path).readAll(rows);
        } catch (RuntimeException e) {
            close();
            throw e;
        }
    }

    private Opened open() {
        if (opened == null || opened.age().elapsed().compareTo(REUSE) > 0) {
            close();
            TargetReader reader = destination.inspect(false);
            try {
                opened = new Opened(reader, CopyLayout.own(reader.ownCatalog(), plan), Stopwatch.createStarted());
            } catch (RuntimeException e) {
                reader.close();
                throw e;
            }
        }
        return opened;
    }

    @Override
    public Observation observe(String database, Change listed) {
        String value = split instanceof Split.ByField
                ? null
                : Strings.nullToEmpty(
                        Router.routeOf(split, database, listed.id(), null).value());
        return Observation.listed(database, plan.keyOf(database, listed.id()).id(), listed, value);
    }

    @Override
    public synchronized void close() {
        Opened old = opened;
        opened = null;
        if (old != null) {
            old.reader().close();
        }
    }
}
