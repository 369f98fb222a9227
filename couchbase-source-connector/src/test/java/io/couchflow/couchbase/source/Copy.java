// SPDX-License-Identifier: Apache-2.0
package io.couchflow.couchbase.source;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.couchflow.feed.Change;
import io.couchflow.feed.ChangePage;
import io.couchflow.feed.Feed;
import io.couchflow.feed.Position;
import io.couchflow.feed.Source;
import io.couchflow.feed.SourceMessages;
import io.couchflow.feed.reconcile.CopyContents;
import io.couchflow.feed.reconcile.Observation;
import io.couchflow.feed.reconcile.ReconcilingSource;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;

/** What a consumer of one feed ends up with. */
final class Copy {
    /** The live documents' revisions by id. */
    final Map<String, String> revisions = Collections.synchronizedMap(new HashMap<>());

    final List<String> warnings = new CopyOnWriteArrayList<>();
    final SourceMessages messages = new SourceMessages(warnings::add, "Reload.");

    /** As it would come back from storage. Null until a page has been read. */
    Position position;

    ChangePage add(ChangePage page) {
        page.changes().forEach(change -> revisions.compute(change.id(), (id, old) -> revisionIn(change)));
        position = Position.fromOffset(page.to().toOffset());
        return page;
    }

    /** Reads until the feed has caught up. */
    List<Change> drain(Feed feed, int limit) throws InterruptedException {
        List<Change> changes = new ArrayList<>();
        ChangePage page;
        do {
            page = add(feed.next(limit, false));
            changes.addAll(page.changes());
        } while (!page.caughtUp());
        return changes;
    }

    /** Reads as the command and a task do: until the feed has caught up, and no pass is due. */
    List<Change> heal(Source source, String name) throws InterruptedException {
        CopyContents contents = (database, rows) -> {
            revisions.forEach((id, rev) -> rows.accept(Observation.row(database, id, id, rev, "", "t", false)));
            rows.accept(Observation.row(database, "deleted long ago", "deleted long ago", "", "", "t", true));
        };
        List<Change> changes = new ArrayList<>();
        try (ReconcilingSource healing = new ReconcilingSource(source, contents, Duration.ZERO, warnings::add)) {
            Feed feed = healing.feed(name, position);
            ChangePage page;
            do {
                page = add(feed.next(1000, false));
                changes.addAll(page.changes());
                healing.written(page);
            } while (!page.caughtUp());
        }
        return changes;
    }

    /** Each as its id, with a minus in front of a tombstone's. */
    static List<String> ids(List<Change> changes) {
        return changes.stream()
                .map(change -> (change.json() == null ? "-" : "") + change.id())
                .toList();
    }

    static String text(Change change) {
        return new String(change.json(), UTF_8);
    }

    private static String revisionIn(Change change) {
        if (change.json() == null) {
            return null;
        }
        assertThat(text(change)).contains("\"_rev\":\"" + change.rev() + "\"");
        return change.rev();
    }
}
