// SPDX-License-Identifier: Apache-2.0
package io.couchflow.cli.verify;

import static java.util.stream.Collectors.toSet;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** All facts about one id, and what follows from them. */
record DocumentComparison(List<Observation> facts) {
    /** How a target can differ from its source. */
    enum Fault {
        MISSING,
        STALE,
        EXTRA,
        /** It is in more than one table. */
        DUPLICATED,
        /** It is in the wrong table. */
        MISPLACED;

        String word() {
            return name().toLowerCase(Locale.ROOT);
        }
    }

    String database() {
        return facts.get(0).database();
    }

    String id() {
        return facts.get(0).id();
    }

    /** The source's last word. */
    Observation wanted() {
        for (int i = facts.size() - 1; i >= 0; i--) {
            if (facts.get(i).isOfSource()) {
                return facts.get(i);
            }
        }
        return Observation.of(Observation.Type.ABSENCE, database(), id());
    }

    List<Observation> rows() {
        List<Observation> rows = new ArrayList<>(1);
        for (Observation fact : facts) {
            if (fact.isRow()) {
                rows.add(fact);
            }
        }
        return rows;
    }

    boolean isLive() {
        return wanted().type() != Observation.Type.ABSENCE;
    }

    @Nullable
    Fault fault() {
        List<Observation> rows = rows();
        if (!isLive()) {
            return rows.isEmpty() ? null : Fault.EXTRA;
        }
        if (rows.size() != 1) {
            return rows.isEmpty() ? Fault.MISSING : Fault.DUPLICATED;
        }
        Observation row = rows.get(0);
        if (!row.rev().equals(wanted().rev()) && !lacksRevision()) {
            return Fault.STALE;
        }
        return row.type() == Observation.Type.STRAY_ROW || isUnwanted(row) ? Fault.MISPLACED : null;
    }

    /** Whether the row rightly has no revision, so that only its presence can be checked. */
    boolean lacksRevision() {
        return wanted().type() == Observation.Type.BARE_DOCUMENT
                && rows().stream().anyMatch(row -> row.rev().isEmpty());
    }

    /** Whether the source says that this row's table should not have the id. */
    boolean isUnwanted(Observation row) {
        String place = wanted().place();
        return !isLive() || (place != null && !place.equals(row.place()));
    }

    boolean has(Observation.Type type) {
        return facts.stream().anyMatch(fact -> fact.type() == type);
    }

    boolean hasChangedInSource() {
        return has(Observation.Type.CHANGED)
                || facts.stream().filter(Observation::isOfSource).distinct().count() > 1;
    }

    /** A document that is rewritten all the time may never be seen equal, but its row is seen to follow it. */
    boolean isBeingCopied() {
        Set<Observation> earlier = facts.stream()
                .filter(fact -> fact.type() == Observation.Type.EARLIER_ROW)
                .collect(toSet());
        Set<Observation> now =
                rows().stream().map(row -> row.as(Observation.Type.EARLIER_ROW)).collect(toSet());
        // A row that stands still beside one that moves has been left behind.
        return hasChangedInSource() && !now.equals(earlier) && Collections.disjoint(now, earlier);
    }
}
