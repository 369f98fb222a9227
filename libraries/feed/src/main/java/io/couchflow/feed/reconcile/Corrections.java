// SPDX-License-Identifier: Apache-2.0
package io.couchflow.feed.reconcile;

import com.google.common.base.Strings;
import io.couchflow.feed.Change;
import io.couchflow.feed.Reconciliation;
import io.couchflow.tables.flatten.RowKey;
import java.util.ArrayList;
import java.util.List;

/** What a copy needs for some of the ids that were compared. */
final class Corrections {
    /** Tombstones that the listing itself justifies. */
    final List<Change> removals = new ArrayList<>();

    /** Ids that the listing lacks. A replica that is behind lacks some too, so the server must confirm each. */
    final List<String> unlisted = new ArrayList<>();

    /** Listed revisions whose bodies are to be fetched and written. */
    final List<Change> outdated = new ArrayList<>();

    /** Whether a row is unlisted whose document's id is not known, so that the server cannot be asked about it. */
    boolean unconfirmable;

    /** @param mode under {@code GONE} the feed goes on, so a row may rightly be newer than the listing */
    void add(DocumentComparison document, Reconciliation mode) {
        if (document.observations().stream().noneMatch(Observation::isOfSource)) {
            addUnlisted(document, mode);
            return;
        }
        List<Observation> rows = document.rows();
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

    private void addUnlisted(DocumentComparison document, Reconciliation mode) {
        if (!RowKey.mayBeAltered(document.id())) {
            unlisted.add(document.observations().get(0).documentId());
        } else if (mode == Reconciliation.GONE) {
            unconfirmable = true;
        } else {
            // If the listing's replica is only behind, the feed that goes on from it brings the document back.
            document.observations().forEach(row -> removals.add(Change.removalFrom(row.table(), row.id(), true)));
        }
    }

    int size() {
        return removals.size() + unlisted.size() + outdated.size();
    }
}
