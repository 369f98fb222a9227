// SPDX-License-Identifier: Apache-2.0
package io.couchflow.tables.catalog;

import io.couchflow.settings.Spelling;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A table of the catalog. Only a reload changes or drops a column. */
public final class Table {
    /** A place in the documents that has columns, at it or below it. */
    public static final class Node {
        public final Map<String, Node> children = new HashMap<>();
        public final List<Column> columns = new ArrayList<>(1);
    }

    private final CatalogEntry.NewTable entry;
    private final List<Column> columns = new ArrayList<>();
    private final List<Column> siblingColumns = new ArrayList<>();
    private final Map<Column.Role, Column> ownColumns = new EnumMap<>(Column.Role.class);
    private final Set<String> foldedNames = new HashSet<>();
    private final Node root = new Node();
    private final Map<String, ArrayView> arrays = new HashMap<>();
    private final long logOffset;
    private final List<Long> columnLogOffsets = new ArrayList<>();
    private int arrayEntries;
    private String maskKey = "";
    private final List<CatalogEntry.ColumnChange> pendingChanges = new ArrayList<>();
    private int changeEntries;
    private @Nullable String history;

    Table(CatalogEntry.NewTable entry, long logOffset) {
        this.entry = entry;
        this.logOffset = logOffset;
    }

    public String name() {
        return entry.table();
    }

    /** The topic that carries this table's documents before they are flattened. */
    public String topic() {
        return entry.topic();
    }

    public Route route() {
        return entry.route();
    }

    /** The name of the table that keeps the versions of its rows, if one was ever claimed. */
    public @Nullable String history() {
        return history;
    }

    public List<Column> columns() {
        return Collections.unmodifiableList(columns);
    }

    /** The columns that are not the first at their path, but hold its values of another type. */
    public List<Column> siblingColumns() {
        return Collections.unmodifiableList(siblingColumns);
    }

    /** The place of the table's claim in the catalog's log. */
    public long logOffset() {
        return logOffset;
    }

    /** The place of a column's claim in the catalog's log. */
    public long logOffset(Column column) {
        return columnLogOffsets.get(column.position());
    }

    /** Null for a column that has held no array. */
    public @Nullable ArrayView arrayView(Column column) {
        return arrays.get(column.name());
    }

    /** Grows with each entry that the table is granted. */
    public int revision() {
        return (history == null ? 1 : 2) + columns.size() + arrayEntries + 2 * changeEntries;
    }

    /** The changes that {@link #columns} shows already, and that the target may still lack. */
    public List<CatalogEntry.ColumnChange> pendingChanges() {
        return List.copyOf(pendingChanges);
    }

    /** The fingerprint of the key that a transform masks it with, or an empty text. */
    public String maskKey() {
        return maskKey;
    }

    void grant(CatalogEntry.MaskKey key) {
        if (maskKey.isEmpty() || key.fingerprint().isEmpty()) {
            maskKey = key.fingerprint();
        }
    }

    public Node root() {
        return root;
    }

    public int fieldCount() {
        return columns.size() - ownColumns.size();
    }

    @Nullable
    public Column column(Column.Role role) {
        return ownColumns.get(role);
    }

    /** Grants a claim, unless another came first. Every reader of the log decides alike. */
    void grant(Column column, long place) {
        String name = Spelling.fold(column.name());
        if (column.position() != columns.size() || foldedNames.contains(name)) {
            return;
        }
        boolean vacant = column.role() == Column.Role.FIELD
                ? addAtPath(column)
                : ownColumns.putIfAbsent(column.role(), column) == null;
        if (vacant) {
            columns.add(column);
            columnLogOffsets.add(place);
            foldedNames.add(name);
        }
    }

    private boolean addAtPath(Column column) {
        Node node = root;
        for (String key : column.path().keys()) {
            node = node.children.computeIfAbsent(key, unused -> new Node());
        }
        if (node.columns.stream().anyMatch(known -> known.kind().equals(column.kind()))) {
            return false;
        }
        if (!node.columns.isEmpty()) {
            siblingColumns.add(column);
        }
        return node.columns.add(column);
    }

    void grant(CatalogEntry.NewHistory claim) {
        history = claim.history();
    }

    boolean grant(CatalogEntry.NewArray claim) {
        boolean granted = arrays.putIfAbsent(claim.column(), new ArrayView(claim)) == null;
        arrayEntries += granted ? 1 : 0;
        return granted;
    }

    void grant(CatalogEntry.NewElement claim, long place) {
        ArrayView view = arrays.get(claim.column());
        arrayEntries += view != null && view.grant(claim.element(), place) ? 1 : 0;
    }

    /** Later columns close up behind a dropped one. Returns the view of the column's arrays, which is given up. */
    Optional<ArrayView> grant(CatalogEntry.ColumnChange change) {
        Column old = columns.stream()
                .filter(column ->
                        column.name().equals(change.column()) && column.kind().equals(change.kind()))
                .findFirst()
                .orElse(null);
        String name = change.newName();
        if (old == null
                || (name != null
                        && columns.stream()
                                .anyMatch(other -> !other.equals(old)
                                        && (Spelling.fold(other.name()).equals(Spelling.fold(name))
                                                || (other.role() == old.role()
                                                        && other.path().equals(old.path())
                                                        && other.kind().equals(change.newKind())))))) {
            return Optional.empty();
        }
        List<Column> before = List.copyOf(columns);
        List<Long> places = List.copyOf(columnLogOffsets);
        List.of(columns, columnLogOffsets, siblingColumns, foldedNames, root.columns)
                .forEach(Collection::clear);
        ownColumns.clear();
        root.children.clear();
        for (Column column : before) {
            String kept = column.equals(old) ? name : column.name();
            if (kept != null) {
                Kind kind = column.equals(old) ? change.newKind() : column.kind();
                grant(
                        new Column(columns.size(), kept, column.role(), column.path(), kind),
                        places.get(column.position()));
            }
        }
        pendingChanges.add(change);
        changeEntries++;
        return Optional.ofNullable(arrays.remove(old.name()));
    }

    /** How many changes the table has ever been granted. */
    public int changeCount() {
        return changeEntries;
    }

    void changesMade() {
        pendingChanges.clear();
    }

    @Override
    public String toString() {
        return name();
    }
}
