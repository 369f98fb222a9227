// SPDX-License-Identifier: Apache-2.0
package io.couchflow.tables.flatten;

import io.couchflow.tables.catalog.Table;
import java.util.HashMap;
import java.util.Map;

/** Keeps each table's {@link KnownPath}s from one document to the next. */
final class PathCache {
    /** Documents that use data as keys have no end of paths. Past this many bytes of them, the cache starts afresh. */
    private static final long MAX_BYTES = 4 << 20;

    private record Tree(KnownPath top, int revision) {}

    private final PathRules rules;
    private final Map<Table, Tree> trees = new HashMap<>();
    private long bytes;

    PathCache(PathRules rules) {
        this.rules = rules;
    }

    Document read(Table table, String id, byte[] json) {
        Tree tree = trees.get(table);
        if (tree == null || tree.revision() != table.revision()) {
            tree = new Tree(new KnownPath(rules, table.root()), table.revision());
            trees.put(table, tree);
        }
        long before = tree.top().unboundedBytes;
        try {
            return Document.read(json, id, table, tree.top());
        } finally {
            bytes += tree.top().unboundedBytes - before;
            if (bytes > MAX_BYTES) {
                trees.clear();
                bytes = 0;
            }
        }
    }
}
