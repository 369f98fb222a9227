// SPDX-License-Identifier: Apache-2.0
package io.couchflow.tables.flatten;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.couchflow.errors.InputException;
import io.couchflow.json.Json;
import io.couchflow.tables.TableSettings;
import io.couchflow.tables.catalog.ArrayView;
import io.couchflow.tables.catalog.Catalog;
import io.couchflow.tables.catalog.CatalogEntry;
import io.couchflow.tables.catalog.Column;
import io.couchflow.tables.catalog.MemoryCatalogLog;
import io.couchflow.tables.catalog.NulCharacters;
import io.couchflow.tables.catalog.Table;
import io.couchflow.tables.catalog.TableNames;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/** Turns documents into rows, and claims the columns that they lack. One thread at a time may use it. */
public final class Flattener {
    /** A longer path goes to {@code _extra}: its catalog entry might not fit in a Kafka record. */
    static final int MAX_PATH_CHARS = 100_000;

    private final Catalog catalog;
    private final ColumnRules rules;
    /** Whether the declared columns are all there will be. */
    private final boolean fixed;

    private final Map<Table, QuickReader> readers = new HashMap<>();
    private final AtomicLong nulValues = new AtomicLong();
    private final AtomicLong overflowedValues = new AtomicLong();

    public Flattener(Catalog catalog, ColumnRules rules) {
        this(catalog, rules, false);
    }

    private Flattener(Catalog catalog, ColumnRules rules, boolean fixed) {
        this.catalog = catalog;
        this.rules = rules;
        this.fixed = fixed;
    }

    /** Needs no durable catalog, because every table has just the declared columns, in every task. */
    public static Flattener ofDeclaredColumns(ColumnRules rules) {
        for (Declaration declared : rules.declarations) {
            if (declared.kind() == null) {
                throw new InputException("Without a catalog, " + TableSettings.COLUMNS + " must give "
                        + Json.quote(declared.path().toString()) + " a type, as in total:number.");
            }
        }
        return new Flattener(new Catalog(new MemoryCatalogLog(), TableNames.CLUSTER), rules, true);
    }

    public Catalog catalog() {
        return catalog;
    }

    /** How many values have had a U+0000 replaced. Any thread may ask. */
    public long nulValues() {
        return nulValues.get();
    }

    /** How many values have gone to {@code _extra}. Any thread may ask. */
    public long overflowedValues() {
        return overflowedValues.get();
    }

    /**
     * The row that {@link #flatten} would give, in a fraction of the time. Null for a document that is in any way
     * unusual, which takes in all that are malformed, deleted or need a new column.
     */
    public @Nullable Row flattenUsual(Table table, RowKey key, byte[] json) {
        return rules.namesPaths || !key.isPlain()
                ? null
                : readers.computeIfAbsent(table, QuickReader::new).read(key, json);
    }

    public Row flatten(Table table, RowKey key, Document document) {
        if (fixed && table.columns().isEmpty()) {
            declareAll(table);
        }
        while (true) {
            @Nullable Object[] values = new Object[table.columns().size()];
            List<Member> left = place(document, table, values);
            if (left.stream().noneMatch(member -> mayClaim(member, table.fieldCount()))
                    && placeOwn(table, ownValues(key, left), values)) {
                if (!fixed) {
                    document.arrays.forEach(array -> claimElements(table, array));
                }
                nulValues.addAndGet(document.nulValues);
                if (!left.isEmpty()) {
                    overflowedValues.addAndGet(left.size());
                }
                return new Row(table, key.id(), document.rev, Arrays.asList(values));
            }
            if (!catalog.catchUp()) {
                catalog.claim(table, draft(table, key, left));
            }
        }
    }

    private void claimElements(Table table, Member array) {
        if (array.column == null || array.shape == null) {
            return;
        }
        ArrayView view = catalog.arrayView(table, array.column);
        List<CatalogEntry> claims = view.lacking(array.shape, rules.limit);
        while (!claims.isEmpty()) {
            if (!catalog.catchUp()) {
                catalog.append(claims);
            }
            claims = view.lacking(array.shape, rules.limit);
        }
    }

    /** Puts each value in the first column at its path that takes it, and returns those that have none. */
    private static List<Member> place(Document document, Table table, @Nullable Object[] values) {
        List<Member> left = new ArrayList<>(0);
        Table.@Nullable Node[] nodes = new Table.Node[document.maxDepth + 1];
        nodes[0] = table.root();
        for (Member member : document.members) {
            Table.Node parent = nodes[member.depth];
            Table.Node node = parent == null ? null : parent.children.get(member.key);
            if (member.value == null) {
                nodes[member.depth + 1] = node;
            } else if (node == null || !place(member, node.columns, values)) {
                member.column = null;
                left.add(member);
            }
        }
        return left;
    }

    private static boolean place(Member member, List<Column> columns, @Nullable Object[] values) {
        for (int i = 0; i < columns.size(); i++) {
            Object value = member.valueFor(columns.get(i));
            if (value != null) {
                values[columns.get(i).position()] = value;
                member.column = columns.get(i);
                return true;
            }
        }
        return false;
    }

    private static Map<Column.Role, String> ownValues(RowKey key, List<Member> overflow) {
        Map<Column.Role, String> own = new EnumMap<>(Column.Role.class);
        if (key.database() != null) {
            own.put(Column.Role.DATABASE, key.database());
        }
        if (key.isAltered()) {
            own.put(Column.Role.FULL_ID, NulCharacters.inText(key.full()));
        }
        if (!overflow.isEmpty()) {
            own.put(Column.Role.EXTRA, ExtraColumn.toJson(overflow));
        }
        return own;
    }

    private static boolean placeOwn(Table table, Map<Column.Role, String> own, @Nullable Object[] values) {
        for (Map.Entry<Column.Role, String> value : own.entrySet()) {
            Column column = table.column(value.getKey());
            if (column == null) {
                return false;
            }
            values[column.position()] = value.getValue();
        }
        return true;
    }

    /** A declared column is granted even in a full table. */
    private boolean mayClaim(Member member, int fieldCount) {
        Declaration declared = member.rules.declaration();
        return !fixed
                && ((fieldCount < rules.limit && member.pathLength <= MAX_PATH_CHARS)
                        || (declared != null && member.kind.equals(declared.kind())));
    }

    private List<Column> draft(Table table, RowKey key, List<Member> left) {
        ColumnDraft draft = new ColumnDraft(table, rules);
        List<Member> overflow = left.stream()
                .filter(member -> !mayClaim(member, table.fieldCount()))
                .toList();
        ownValues(key, overflow).keySet().forEach(draft::add);
        int fieldsBefore = table.fieldCount() - draft.columns().size();
        for (Member member : left) {
            if (mayClaim(member, fieldsBefore + draft.columns().size())) {
                Declaration declared = member.rules.declaration();
                if (declared != null) {
                    // First, so that it takes the plain name even if this value does not fit it.
                    draft.add(declared.path(), requireNonNullElse(declared.kind(), member.kind), declared.name());
                }
                draft.add(member.path(), member.kind, null);
            }
        }
        return draft.columns();
    }

    private void declareAll(Table table) {
        String name = catalog.preferredName(table.route());
        if (!table.name().equals(name)) {
            throw new InputException("Two topics or split values would share the table " + name + ". Set "
                    + TableSettings.CATALOG_SERVERS + ", so that each keeps a name of its own.");
        }
        ColumnDraft draft = new ColumnDraft(table, rules);
        rules.declarations.forEach(
                declared -> draft.add(declared.path(), requireNonNull(declared.kind()), declared.name()));
        draft.add(Column.Role.FULL_ID);
        draft.add(Column.Role.EXTRA);
        catalog.claim(table, draft.columns());
    }
}
