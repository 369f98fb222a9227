// SPDX-License-Identifier: Apache-2.0
package io.couchflow.feed.reconcile;

import static java.util.stream.Collectors.toSet;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** All observations of one id, and whether they show a difference. */
public record DocumentComparison(List<Observation> observations) {
    /** How a target can differ from its source. */
    public enum Difference {
        MISSING,
        STALE,
        EXTRA,
        /** It is in more than one table. */
        DUPLICATED,
        /** It is in the wrong table. */
        MISPLACED,
        /** Its row has the right revision, but other values. */
        ALTERED;

        public String word() {
            return name().toLowerCase(Locale.ROOT);
        }
    }

    public String database() {
        return observations.get(0).database();
    }

    public String id() {
        return observations.get(0).id();
    }

    /** The latest observation of the source. */
    public Observation inSource() {
        for (int i = observations.size() - 1; i >= 0; i--) {
            if (observations.get(i).isOfSource()) {
                return observations.get(i);
            }
        }
        return Observation.of(Observation.Type.ABSENCE, database(), id());
    }

    public List<Observation> rows() {
        List<Observation> rows = new ArrayList<>(1);
        for (Observation observation : observations) {
            if (observation.isRow()) {
                rows.add(observation);
            }
        }
        return rows;
    }

    public boolean isLive() {
        return inSource().type() != Observation.Type.ABSENCE;
    }

    @Nullable
    public Difference difference() {
        List<Observation> rows = rows();
        if (!isLive()) {
            return rows.isEmpty() ? null : Difference.EXTRA;
        }
        if (rows.size() != 1) {
            return rows.isEmpty() ? Difference.MISSING : Difference.DUPLICATED;
        }
        Observation row = rows.get(0);
        if (!row.rev().equals(inSource().rev()) && !lacksRevision()) {
            return Difference.STALE;
        }
        if (row.type() == Observation.Type.MISPLACED_ROW || isInOtherTable(row)) {
            return Difference.MISPLACED;
        }
        return row.values().equals(inSource().values()) ? null : Difference.ALTERED;
    }

    /** Whether the row rightly has no revision, so that only its presence can be checked. */
    public boolean lacksRevision() {
        return inSource().type() == Observation.Type.BARE_DOCUMENT
                && rows().stream().anyMatch(row -> row.rev().isEmpty());
    }

    /** Whether the source says that a row's table is not the document's. */
    boolean isInOtherTable(Observation row) {
        String splitValue = inSource().splitValue();
        return splitValue != null && !splitValue.equals(row.splitValue());
    }

    public boolean has(Observation.Type type) {
        return observations.stream().anyMatch(observation -> observation.type() == type);
    }

    public boolean hasChangedInSource() {
        return has(Observation.Type.CHANGED)
                || observations.stream()
                                .filter(Observation::isOfSource)
                                .distinct()
                                .count()
                        > 1;
    }

    /** A document that is rewritten all the time may never be seen equal, but its row is seen to follow it. */
    public boolean isBeingCopied() {
        Set<Observation> earlier = observations.stream()
                .filter(observation -> observation.type() == Observation.Type.EARLIER_ROW)
                .collect(toSet());
        Set<Observation> now =
                rows().stream().map(row -> row.as(Observation.Type.EARLIER_ROW)).collect(toSet());
        // If one of several rows is unchanged, it is a leftover in another table, and a real difference.
        return hasChangedInSource() && !now.equals(earlier) && Collections.disjoint(now, earlier);
    }
}
