// SPDX-License-Identifier: Apache-2.0
package io.couchflow.tables.flatten;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.couchflow.errors.InputException;
import io.couchflow.json.Json;
import io.couchflow.tables.catalog.ArrayShape;
import io.couchflow.tables.catalog.ArrayView;
import io.couchflow.tables.catalog.Catalog;
import io.couchflow.tables.catalog.CatalogEntry;
import io.couchflow.tables.catalog.Column;
import io.couchflow.tables.catalog.MemoryCatalogLog;
import io.couchflow.tables.catalog.NulCharacters;
import io.couchflow.tables.catalog.Table;
import io.couchflow.tables.catalog.TableNames;
import io.couchflow.tables.flatten.Document.Unplaced;
import java.util.Arrays;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/** Turns documents into rows, and claims the columns that they lack. One thread at a time may use it. */
public final class Flattener {

    /** Documents that use data as keys have no end of paths. Past this many bytes of them, all are forgotten. */
    private static final long MAX_KNOWN_PATH_BYTES = 4 << 20;

    private final Catalog catalog;
    private final ColumnRules rules;
    private final boolean declaredOnly;

    private final Map<Table, KnownPath> knownPaths = new HashMap<>();
    private long knownPathBytes;
    private final AtomicLong nulValues = new AtomicLong();
    private final AtomicLong overflowedValues = new AtomicLong();

    public Flattener(Catalog catalog, ColumnRules rules) {
        this(catalog, rules, false);
    }

    private Flattener(Catalog catalog, ColumnRules rules, boolean declaredOnly) {
        this.catalog = catalog;
        this.rules = rules;
        this.declaredOnly = declaredOnly;
    }

    /** Needs no durable catalog, because every table has just the declared columns, in every task. */
    public static Flattener ofDeclaredColumns(ColumnRules rules) {
        for (Declaration declared : rules.declarations()) {
            if (declared.kind() == null) {
                throw new InputException("Without a catalog, columns must give "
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

    /** Claims the columns that a table has before any document. */
    public void prepare(Table table) {
        if (declaredOnly && table.columns().isEmpty()) {
            declareAll(table);
        }
        while (!rules.system().missingFrom(table).isEmpty()) {
            if (!catalog.catchUp()) {
                catalog.claim(table, draftSystemColumns(table).columns());
            }
        }
    }

    private ColumnDraft draftSystemColumns(Table table) {
        ColumnDraft draft = new ColumnDraft(table, rules);
        rules.system().missingFrom(table).forEach(draft::add);
        return draft;
    }

    /** Null for the body of a delete. Its {@code _synced_at} is left to {@link Row#stamp}. */
    public @Nullable Row flatten(Table table, RowKey key, byte[] original) {
        prepare(table);
        byte[] json = rules.redactor().apply(key.documentId(), original);
        while (true) {
            Document document = read(table, key.documentId(), json);
            if (document.isDeleted()) {
                return null;
            }
            List<Unplaced> unplaced = document.unplaced;
            List<Unplaced> claims =
                    declaredOnly || unplaced.isEmpty() ? List.of() : ColumnClaims.of(table, rules.limit(), unplaced);
            if (claims.isEmpty() && rules.limit() == 0 && rules.system().has(Column.Role.RAW)) {
                // _extra would be a second raw column.
                unplaced.clear();
            }
            if (claims.isEmpty() && complete(table, key, document)) {
                if (!declaredOnly) {
                    document.newShapes.forEach((column, shape) -> claimElements(table, column, shape));
                }
                if (document.nulValues > 0 || !unplaced.isEmpty()) {
                    nulValues.addAndGet(document.nulValues);
                    overflowedValues.addAndGet(unplaced.size());
                }
                return new Row(table, key.id(), document.rev(), Arrays.asList(document.values));
            } else if (!catalog.catchUp()) {
                List<Column> drafted = draft(table, key, claims, claims.isEmpty() ? unplaced : List.of());
                catalog.claim(table, Contradictions.refuse(table, rules, drafted));
            }
        }
    }

    private Document read(Table table, String id, byte[] json) {
        KnownPath top = knownPaths.get(table);
        if (top == null || top.revision != table.revision()) {
            top = new KnownPath(rules.paths(), table);
            knownPaths.put(table, top);
        }
        long before = top.unboundedBytes;
        try {
            return Document.read(json, id, table, top);
        } finally {
            knownPathBytes += top.unboundedBytes - before;
            if (knownPathBytes > MAX_KNOWN_PATH_BYTES) {
                knownPaths.clear();
                knownPathBytes = 0;
            }
        }
    }

    /** Fills in Couchflow's own columns. False if the table must first gain a column. */
    private boolean complete(Table table, RowKey key, Document document) {
        for (Map.Entry<Column.Role, String> own :
                ownValues(key, document.unplaced).entrySet()) {
            Column column = table.column(own.getKey());
            if (column == null) {
                return false;
            }
            document.values[column.position()] = own.getValue();
        }
        Column deleted = table.column(Column.Role.DELETED);
        if (deleted != null) {
            document.values[deleted.position()] = false;
        }
        Column raw = table.column(Column.Role.RAW);
        if (raw != null && rules.system().has(Column.Role.RAW)) {
            document.values[raw.position()] = NativeJson.of(document.json);
        }
        return true;
    }

    private void claimElements(Table table, Column column, ArrayShape shape) {
        ArrayView view = catalog.arrayView(table, column);
        List<CatalogEntry> claims = view.missingClaims(shape, rules.limit());
        while (!claims.isEmpty()) {
            if (!catalog.catchUp()) {
                catalog.append(claims);
            }
            claims = view.missingClaims(shape, rules.limit());
        }
    }

    private static Map<Column.Role, String> ownValues(RowKey key, List<Unplaced> overflow) {
        if (overflow.isEmpty() && key.database() == null && !key.isAltered()) {
            return Map.of();
        }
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

    private List<Column> draft(Table table, RowKey key, List<Unplaced> claims, List<Unplaced> overflow) {
        ColumnDraft draft = new ColumnDraft(table, rules);
        ownValues(key, overflow).keySet().forEach(draft::add);
        for (Unplaced value : claims) {
            Declaration declared = value.path().rules.declaration();
            if (declared != null) {
                // First, so that it takes the plain name even if this value does not fit it.
                draft.add(declared.path(), requireNonNullElse(declared.kind(), value.kind()), declared.name());
            }
            draft.add(value.path().toFieldPath(), value.kind(), null);
        }
        return draft.columns();
    }

    private void declareAll(Table table) {
        String name = catalog.preferredName(table.route());
        if (!table.name().equals(name)) {
            throw new InputException("Two topics or split values would share the table " + name + ". Set"
                    + " catalog.bootstrap.servers, so that each keeps a name of its own.");
        }
        ColumnDraft draft = draftSystemColumns(table);
        rules.declarations()
                .forEach(declared -> draft.add(declared.path(), requireNonNull(declared.kind()), declared.name()));
        draft.add(Column.Role.FULL_ID);
        draft.add(Column.Role.EXTRA);
        catalog.claim(table, draft.columns());
    }
}
