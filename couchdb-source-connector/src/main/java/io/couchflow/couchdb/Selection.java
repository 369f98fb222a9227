// SPDX-License-Identifier: Apache-2.0
package io.couchflow.couchdb;

import io.couchflow.feed.ChangePage;
import io.couchflow.feed.Position;
import io.couchflow.feed.http.ChangeRow;
import io.couchflow.feed.http.PageRequest;
import java.util.function.Predicate;

/** Which documents of a database are sent, and in what form. */
interface Selection {
    /** Marks a position from which the database is read again, with no knowledge of what was sent before. */
    String REREADING = "rereading";

    /** Differs whenever the same database would give other records. */
    String fingerprint() throws InterruptedException;

    ChangePage read(Position from, PageRequest request) throws InterruptedException;

    static Selection of(RemoteDatabase database, CouchDbSettings settings) {
        String view = settings.text(CouchDbSettings.VIEW);
        if (!view.isEmpty()) {
            return new ViewSelection(database, settings, ViewName.parse(view));
        }
        return Filter.of(settings)
                .<Selection>map(filter -> new FilteredSelection(database, settings, filter))
                .orElseGet(() -> new WholeDatabase(database, settings));
    }

    /**
     * Tells the rows whose document may have been sent in an earlier state. The others need no tombstone when they
     * are not selected. Ask after reading the rows: a purge lets a document start over at its first revision.
     */
    static Predicate<ChangeRow> mayHaveBeenSent(RemoteDatabase database, Position from) throws InterruptedException {
        boolean any = from.mark(REREADING) != null || database.info().purges() > 0;
        return row -> any || !row.isFirstState();
    }
}
