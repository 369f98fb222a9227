// SPDX-License-Identifier: Apache-2.0
package io.couchflow.tables.catalog;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.Iterables;
import com.google.common.collect.Multiset;
import io.couchflow.json.FieldPath;
import java.util.stream.Stream;

/**
 * Shares out the columns of a table or of an array's view. The last sixth is kept from large objects, so that smaller
 * objects, then further kinds of existing columns, and last of all top-level fields still find room.
 */
public final class ColumnBudget {
    private final int limit;
    /** A third of what is kept. */
    private final int step;

    private final Multiset<String> byTopKey = HashMultiset.create();

    /** Begins with the path of each column that there is. */
    public ColumnBudget(int limit, Stream<FieldPath> taken) {
        this.limit = limit;
        this.step = limit < 4 ? 0 : Math.max(1, limit / 18);
        taken.forEach(path -> byTopKey.add(Iterables.getFirst(path.keys(), "")));
    }

    public ColumnBudget(ColumnBudget other) {
        this.limit = other.limit;
        this.step = other.step;
        byTopKey.addAll(other.byTopKey);
    }

    /** Takes a column for a path of this first key and this many keys, if it may have one. */
    public boolean take(String topKey, int depth, boolean isSibling) {
        int steps = depth <= 1 ? 0 : isSibling ? 1 : byTopKey.count(topKey) < 3 * step ? 2 : 3;
        return byTopKey.size() < limit - steps * step && byTopKey.add(topKey);
    }
}
