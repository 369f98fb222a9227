// SPDX-License-Identifier: Apache-2.0
package io.couchflow.tables.flatten;

import io.couchflow.json.FieldPath;
import io.couchflow.tables.catalog.ArrayShape.Sort;
import io.couchflow.tables.catalog.Column;
import io.couchflow.tables.catalog.ColumnBudget;
import io.couchflow.tables.catalog.Kind;
import io.couchflow.tables.catalog.Table;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A path that a table's documents have had, with its rules and columns resolved once. The tree grows as documents are
 * read, and is valid for one revision of the table.
 */
@SuppressWarnings("EnumOrdinal") // the numbers are never stored
final class KnownPath {
    /** About the bytes that a path takes, apart from its key. */
    private static final int OVERHEAD_BYTES = 300;

    /** Null for the top of the document. */
    final @Nullable KnownPath parent;

    final String key;
    /** The path's first key. */
    final String topKey;
    /** How many keys the path has. */
    final int depth;
    /** About the length of the path as text. */
    final long length;

    final PathRules rules;
    /** The column of the declared type, once the table has it. */
    final @Nullable Column declaredColumn;
    /** Whether an object here stays whole, as a map: it is declared so, or the catalog has it so. */
    final boolean isMap;

    final @Nullable Column mapColumn;

    /** The number of the last document that had this path. */
    long lastDocument;
    /** At the top: the memory taken by the paths that have no column, which the catalog does not bound. */
    long unboundedBytes;
    /** At the top: the table's revision that the tree is valid for. */
    int revision;
    /** At the top: what the table's columns have taken, once that was needed. */
    @Nullable
    ColumnBudget budget;

    final KnownPath top;
    private final Table.@Nullable Node node;
    private final @Nullable Column[] columnBySort = new Column[Sort.values().length];
    private final Map<String, KnownPath> children = new HashMap<>();

    KnownPath(PathRules rules, @Nullable Table table) {
        this(null, "", rules, table == null ? null : table.root());
        this.revision = table == null ? 0 : table.revision();
    }

    private KnownPath(@Nullable KnownPath parent, String key, PathRules rules, Table.@Nullable Node node) {
        this.parent = parent;
        this.key = key;
        this.depth = parent == null ? 0 : parent.depth + 1;
        this.length = parent == null ? -1 : parent.length + 1 + key.length();
        this.rules = rules;
        this.top = parent == null ? this : parent.top;
        this.node = node;
        Column declared = null;
        Column map = null;
        for (Column column : node == null ? List.<Column>of() : node.columns) {
            int taken = Sort.takenBy(column.kind());
            for (Sort sort : Sort.values()) {
                if (column(sort) == null && (taken & sort.bit()) != 0) {
                    columnBySort[sort.ordinal()] = column;
                }
            }
            declared = column.kind().equals(rules.declaredKind()) ? column : declared;
            map = column.kind().isMap() ? column : map;
        }
        this.declaredColumn = declared;
        this.mapColumn = map;
        this.isMap = Kind.MAP.equals(rules.declaredKind()) || (map != null && rules.mayBeMap());
        this.topKey = parent == null || parent.depth == 0 ? key : parent.topKey;
    }

    boolean hasColumns() {
        return node != null && !node.columns.isEmpty();
    }

    boolean hasColumnsBelow() {
        return node != null && !node.children.isEmpty();
    }

    /** The first column at this path that takes such a value. */
    @Nullable
    Column column(Sort sort) {
        return columnBySort[sort.ordinal()];
    }

    KnownPath child(String name) {
        KnownPath child = children.get(name);
        if (child == null) {
            child = new KnownPath(this, name, rules.at(name), node == null ? null : node.children.get(name));
            children.put(name, child);
            top.unboundedBytes += child.node == null ? OVERHEAD_BYTES + 2L * name.length() : 0;
        }
        return child;
    }

    FieldPath toFieldPath() {
        String[] keys = new String[depth];
        for (KnownPath path = this; path.parent != null; path = path.parent) {
            keys[path.depth - 1] = path.key;
        }
        return new FieldPath(List.of(keys));
    }
}
