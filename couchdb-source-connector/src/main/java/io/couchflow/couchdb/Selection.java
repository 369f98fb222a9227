// SPDX-License-Identifier: Apache-2.0
package io.couchflow.couchdb;

import io.couchflow.couchdb.view.MapFunctions;
import io.couchflow.feed.changes.ChangeRow;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Which documents of a database are sent, and in what form.
 *
 * <p>Each document is judged by its body in the feed, and so from the replica that the position goes on following. Any
 * other request, such as a view query or a second feed, may be answered by a replica that is behind.
 */
interface Selection {
    String CONFLICTS = "_conflicts";

    /** Every document, as it is. */
    Selection ALL = () -> "all";

    /** Differs whenever the same database would give other records. It is asked for before each page. */
    String fingerprint() throws InterruptedException;

    /** What the feed's rows must hold for {@link #valueOf}. */
    default Set<ChangesRequests.Detail> details() {
        return Set.of();
    }

    /** The only ids that can be selected, or none for any id. */
    default Set<String> ids() {
        return Set.of();
    }

    /** What is sent for a live document, or null if it is not selected. */
    default byte @Nullable [] valueOf(ChangeRow row) {
        return row.change().json();
    }

    static Selection of(RemoteDatabase database, CouchDbSettings settings, MapFunctions functions) {
        String view = settings.text(CouchDbSettings.VIEW);
        return view.isEmpty()
                ? FilterSelection.of(database, settings, settings.text(CouchDbSettings.SELECTOR))
                : new ViewSelection(database, ViewName.parse(view), functions);
    }
}
