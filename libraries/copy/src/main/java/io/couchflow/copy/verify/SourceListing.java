// SPDX-License-Identifier: Apache-2.0
package io.couchflow.copy.verify;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Strings;
import io.couchflow.copy.CopyPlan;
import io.couchflow.copy.ScriptTransform;
import io.couchflow.feed.Change;
import io.couchflow.feed.ChangePage;
import io.couchflow.feed.Feed;
import io.couchflow.feed.Position;
import io.couchflow.feed.ReaderSettings;
import io.couchflow.feed.Source;
import io.couchflow.feed.SourceMessages;
import io.couchflow.retry.RetryPolicy;
import io.couchflow.tables.flatten.Document;
import io.couchflow.tables.routing.Router;
import io.couchflow.tables.routing.Split;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;

/** The source's databases, each read from its beginning as a copy would read it. */
final class SourceListing implements AutoCloseable {
    private final CopyPlan plan;
    private final Consumer<String> warnings;
    private final boolean bodies;
    private final Split split;
    private final ScriptTransform transform;
    private final Source source;
    private final Map<String, Feed> feeds = new HashMap<>();
    private final Map<String, Position> reached = new HashMap<>();

    /** Bodies are read if they are wanted, or if they decide which rows there are. */
    SourceListing(CopyPlan plan, Consumer<String> warnings, boolean wantsBodies) {
        this.plan = plan;
        this.warnings = warnings;
        this.split = plan.split();
        this.transform = new ScriptTransform(plan);
        Optional<Source> listing = wantsBodies
                        || plan.transform() != null
                        || (split instanceof Split.ByField byField
                                && byField.paths().size() > 1)
                ? Optional.empty()
                : plan.sourceType().openWithoutBodies(plan.config(), new SourceMessages(warnings, "Verify again."));
        this.bodies = listing.isEmpty();
        this.source = listing.orElseGet(() -> plan.open(warnings));
    }

    boolean readsBodies() {
        return bodies;
    }

    /** Continues from where the last call ended, until the feed has caught up. */
    void read(String database, Consumer<ChangePage> pages) throws InterruptedException {
        drain(
                feeds.computeIfAbsent(database, name -> source.feed(name, null)),
                pages.andThen(page -> reached.put(database, page.to())));
    }

    /** Reads the documents of revisions that the source has listed. */
    void fetch(String database, List<Change> listed, Consumer<ChangePage> pages) throws InterruptedException {
        drain(plan.sourceType().revisions(source, database, listed), pages);
    }

    private void drain(Feed feed, Consumer<ChangePage> pages) throws InterruptedException {
        ReaderSettings settings = plan.onePass();
        RetryPolicy retry = new RetryPolicy(settings.retryTimeout(), warnings);
        for (boolean caughtUp = false; !caughtUp; ) {
            ChangePage page = retry.call(() -> feed.next(settings.pageLimit().getAsInt(), false));
            pages.accept(transform.apply(page));
            caughtUp = page.caughtUp();
        }
    }

    Position reached(String database) {
        return requireNonNull(reached.get(database));
    }

    Observation observation(String database, Change change, CopyLayout layout) {
        String id = layout.storedId(database, change.id());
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
                id.equals(change.id()) ? null : change.id());
    }

    @Override
    public void close() {
        try (transform) {
            source.close();
        }
    }
}
