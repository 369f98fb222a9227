// SPDX-License-Identifier: Apache-2.0
package io.couchflow.cli.verify;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Strings;
import io.couchflow.copy.Origin;
import io.couchflow.copy.Plan;
import io.couchflow.copy.Sync;
import io.couchflow.copy.Transform;
import io.couchflow.couchdb.CouchDbSettings;
import io.couchflow.couchdb.CouchDbSource;
import io.couchflow.feed.Change;
import io.couchflow.feed.ChangePage;
import io.couchflow.feed.Feed;
import io.couchflow.feed.Pace;
import io.couchflow.feed.Position;
import io.couchflow.feed.Reporting;
import io.couchflow.feed.Retry;
import io.couchflow.feed.Source;
import io.couchflow.tables.ColumnRules;
import io.couchflow.tables.Document;
import io.couchflow.tables.Route;
import io.couchflow.tables.Split;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/** The source's databases, each read from its beginning as a copy would read it. */
final class SourceSide implements AutoCloseable {
    private final Plan plan;
    private final Consumer<String> warnings;
    private final boolean bodies;
    private final Split split;
    private final Transform transform;
    private final Source source;
    private final Map<String, Feed> feeds = new HashMap<>();
    private final Map<String, Position> reached = new HashMap<>();

    /** Whether bodies decide which rows there are. */
    static boolean needsBodies(Plan plan) {
        return plan.origin() != Origin.COUCHDB
                || plan.transform() != null
                || !(plan.text(CouchDbSettings.VIEW) + plan.text(CouchDbSettings.SELECTOR)).isEmpty();
    }

    SourceSide(Plan plan, Consumer<String> warnings, boolean bodies) {
        this.plan = plan;
        this.warnings = warnings;
        this.bodies = bodies;
        this.split = plan.split();
        this.transform = new Transform(plan);
        this.source = bodies
                ? plan.open(warnings)
                : CouchDbSource.withoutBodies(plan.config(), new Reporting(warnings, "Verify again."));
    }

    boolean readsBodies() {
        return bodies;
    }

    /** Reads on from where the last call ended, until the feed has caught up. */
    void read(String database, Consumer<ChangePage> pages) throws InterruptedException {
        drain(
                feeds.computeIfAbsent(database, name -> source.feed(name, null)),
                pages.andThen(page -> reached.put(database, page.to())));
    }

    /** Reads the documents of revisions that a CouchDB has listed. */
    void fetch(String database, List<Change> listed, Consumer<ChangePage> pages) throws InterruptedException {
        drain(((CouchDbSource) source).revisions(database, listed), pages);
    }

    private void drain(Feed feed, Consumer<ChangePage> pages) throws InterruptedException {
        Pace pace = Sync.paceOfOnePass(plan);
        Retry retry = new Retry(pace, warnings);
        for (boolean caughtUp = false; !caughtUp; ) {
            ChangePage page = retry.call(() -> feed.next(pace.pageLimit().getAsInt(), false));
            pages.accept(transform.apply(page));
            caughtUp = page.caughtUp();
        }
    }

    Position reached(String database) {
        return requireNonNull(reached.get(database));
    }

    Fact fact(String database, Change change, Layout layout) {
        String id = layout.storedId(database, change.id());
        byte[] json = change.json();
        Document document = json != null && bodies ? Document.parse(json, change.id(), ColumnRules.DEFAULT) : null;
        if (json == null || (document != null && document.isDeleted())) {
            return Fact.of(Fact.Type.ABSENCE, database, id);
        }
        String rev = document == null ? change.rev() : document.rev();
        boolean placed = split instanceof Split.ByIdPattern || (bodies && split instanceof Split.ByField);
        return new Fact(
                rev == null ? Fact.Type.BARE_DOCUMENT : Fact.Type.DOCUMENT,
                database,
                id,
                Strings.nullToEmpty(rev == null ? change.rev() : rev),
                placed
                        ? Strings.nullToEmpty(Route.of(database, split.valueOf(change.id(), json))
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
