// SPDX-License-Identifier: Apache-2.0
package io.couchflow.copy.verify;

import com.google.common.base.Strings;
import io.couchflow.copy.CopyLayout;
import io.couchflow.copy.CopyPlan;
import io.couchflow.copy.ScriptTransform;
import io.couchflow.feed.Change;
import io.couchflow.feed.ChangePage;
import io.couchflow.feed.Feed;
import io.couchflow.feed.ReaderSettings;
import io.couchflow.feed.Source;
import io.couchflow.feed.reconcile.Observation;
import io.couchflow.retry.RetryPolicy;
import io.couchflow.tables.flatten.Document;
import io.couchflow.tables.routing.Router;
import io.couchflow.tables.routing.Split;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The source's databases, each read from its beginning as a copy would read it. */
final class SourceListing implements AutoCloseable {
    private final CopyPlan plan;
    private final Consumer<String> warnings;
    private final boolean bodies;
    private final Split split;
    private final ScriptTransform transform;
    private final Source source;
    private final @Nullable ExpectedValues values;
    private final Map<String, Feed> feeds = new HashMap<>();

    /** Bodies are read if their values are to be compared, or if they decide which rows there are. */
    SourceListing(CopyPlan plan, Set<String> databases, Consumer<String> warnings, @Nullable ExpectedValues values) {
        this.values = values;
        this.plan = plan;
        this.warnings = warnings;
        this.split = plan.split();
        this.transform = new ScriptTransform(plan);
        this.source = plan.open(warnings);
        this.bodies = values != null
                || plan.transform() != null
                || (split instanceof Split.ByField byField && byField.paths().size() > 1)
                || databases.stream().anyMatch(name -> source.listing(name).selectsByBody());
    }

    boolean readsBodies() {
        return bodies;
    }

    /** Continues from where the last call ended, until the feed has caught up. */
    void read(String database, Consumer<ChangePage> pages) throws InterruptedException {
        ReaderSettings settings = plan.onePass();
        feeds.computeIfAbsent(database, name -> source.listing(name).read(bodies))
                .drain(
                        settings.pageLimit().getAsInt(),
                        new RetryPolicy(settings.retryTimeout(), warnings),
                        page -> pages.accept(transform.apply(page)));
    }

    Observation observation(String database, Change change, CopyLayout layout) {
        String id = layout.keyOf(database, change.id()).id();
        byte[] json = change.json();
        Document document = json != null && bodies ? Document.identify(json, change.id()) : null;
        if (json == null || (document != null && document.isDeleted())) {
            return Observation.of(Observation.Type.ABSENCE, database, id);
        }
        String rev = document == null ? change.rev() : document.rev();
        boolean placed = split instanceof Split.ByIdPattern || (bodies && split instanceof Split.ByField);
        return new Observation(
                rev == null ? Observation.Type.BARE_DOCUMENT : Observation.Type.DOCUMENT,
                database,
                id,
                Strings.nullToEmpty(rev == null ? change.rev() : rev),
                placed
                        ? Strings.nullToEmpty(Router.routeOf(split, database, change.id(), json)
                                .value())
                        : null,
                "",
                id.equals(change.id()) ? null : change.id(),
                values == null ? "" : values.of(database, change.id(), json));
    }

    @Override
    public void close() {
        try (transform) {
            source.close();
        }
    }
}
