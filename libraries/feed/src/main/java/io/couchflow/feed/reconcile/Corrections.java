// SPDX-License-Identifier: Apache-2.0
package io.couchflow.feed.reconcile;

import com.google.common.base.Strings;
import io.couchflow.feed.Change;
import io.couchflow.feed.Reconciliation;
import io.couchflow.tables.flatten.RowKey;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;

/** What a copy needs for some of the ids that were compared. */
final class Corrections {
    /** Tombstones that the listing itself justifies. */
    final List<Change> removals = new ArrayList<>();

    /** Ids that the listing lacks. A replica that is behind lacks some too, so the server must confirm each. */
    final List<String> unlisted = new ArrayList<>();

    /** Listed revisions whose bodies are to be fetched and written. */
    final List<Change> outdated = new ArrayList<>();

    /** Whether a row is removed whose document's id is not known, so that the server could not be asked about it. */
    boolean unconfirmed;

    private final Reconciliation mode;
    private final Function<Change, Observation> observe;

    Corrections(Reconciliation mode, Function<Change, Observation> observe) {
        this.mode = mode;
        this.observe = observe;
    }

    void add(DocumentComparison document) {
        if (document.observations().stream().noneMatch(Observation::isOfSource)) {
            addUnlisted(document);
            return;
        }
        List<Observation> rows = document.rows();
        // While the feed goes on, a row may rightly be newer than the listing.
        boolean compares = mode != Reconciliation.GONE;
        for (Observation row : rows) {
            boolean stray = rows.size() > 1 || row.type() == Observation.Type.MISPLACED_ROW;
            if (document.isInOtherTable(row) || (compares && stray)) {
                removals.add(Change.removalFrom(row.table(), row.id(), false));
            }
        }
        if (compares && document.difference() != null) {
            Observation listed = document.inSource();
            Change change = new Change(listed.documentId(), Strings.emptyToNull(listed.rev()), null, null);
            (document.isLive() ? outdated : removals).add(change);
        }
    }

    private void addUnlisted(DocumentComparison document) {
        if (RowKey.mayBeAltered(document.id())) {
            unconfirmed = true;
            document.observations().forEach(row -> removals.add(Change.removalFrom(row.table(), row.id(), true)));
            return;
        }
        String id = document.observations().get(0).documentId();
        unlisted.add(id);
        // A tombstone does not reach the table that an earlier split gave its id.
        String splitValue = observe.apply(Change.purged(id)).splitValue();
        for (Observation row : document.rows()) {
            if (splitValue != null && !splitValue.equals(row.splitValue())) {
                removals.add(Change.removalFrom(row.table(), row.id(), false));
            }
        }
    }

    int size() {
        return removals.size() + unlisted.size() + outdated.size();
    }
}
