// SPDX-License-Identifier: Apache-2.0
package io.couchflow.tables.flatten;

import com.google.common.base.Strings;
import com.google.common.collect.Sets;
import io.couchflow.json.FieldPath;
import io.couchflow.settings.Spelling;
import io.couchflow.tables.catalog.Column;
import io.couchflow.tables.catalog.Identifiers;
import io.couchflow.tables.catalog.Kind;
import io.couchflow.tables.catalog.Table;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The columns that are about to be claimed for a table, each named as if those before it were granted. */
final class ColumnDraft {
    private static final Set<String> RESERVED = Set.of(
            // Couchflow
            "id",
            "rev",
            "id__full",
            "_extra",
            "_attachments",
            Column.DELETED,
            Column.SEQUENCE,
            Column.Role.SYNCED_AT.columnName,
            Column.VALID_FROM,
            Column.VALID_TO,
            // PostgreSQL
            "xmin",
            "xmax",
            "cmin",
            "cmax",
            "ctid",
            "tableoid",
            // MySQL
            "db_row_id",
            "db_trx_id",
            "db_roll_ptr",
            "fts_doc_id");

    private final Table table;
    private final ColumnRules rules;
    private final Set<String> taken = new HashSet<>(Sets.union(RESERVED, SearchMapping.METADATA_FIELDS));
    private final Set<String> declaredNames = new HashSet<>();
    private final Map<FieldPath, List<Column>> byPath = new HashMap<>();
    private final List<Column> added = new ArrayList<>();

    ColumnDraft(Table table, ColumnRules rules) {
        this.table = table;
        this.rules = rules;
        table.columns().forEach(this::note);
        rules.declarations()
                .forEach(declared -> declaredNames.add(Spelling.fold(Strings.nullToEmpty(declared.name()))));
    }

    List<Column> columns() {
        return added;
    }

    /** Adds one of Couchflow's own columns, unless the table has it. */
    void add(Column.Role role) {
        if (table.column(role) == null) {
            String name = RESERVED.contains(role.columnName)
                    ? role.columnName
                    : Identifiers.unique(role.columnName, "", Identifiers.MAX_BYTES, role.name(), this::isTaken);
            add(name, role, FieldPath.NONE, role.kind);
        }
    }

    /** Adds one that {@link SystemColumns} names. */
    void add(Column.Role role, String name) {
        add(name, role, FieldPath.NONE, role.kind);
    }

    /** Adds a column for this kind at this path, unless there is one. */
    void add(FieldPath path, Kind kind, @Nullable String declaredName) {
        List<Column> siblings = byPath.getOrDefault(path, List.of());
        if (siblings.stream().noneMatch(column -> column.kind().equals(kind))) {
            add(name(path, kind, declaredName, siblings), Column.Role.FIELD, path, kind);
        }
    }

    private String name(FieldPath path, Kind kind, @Nullable String declaredName, List<Column> siblings) {
        if (declaredName != null && !isTaken(declaredName)) {
            return declaredName;
        }
        if (siblings.isEmpty() && path.equals(FieldPath.ATTACHMENTS)) {
            return path.toString();
        }
        String stem = siblings.isEmpty()
                ? plain(String.join("_", path.keys()))
                : siblings.get(0).name();
        return Identifiers.unique(
                rules.asciiNames() ? plain(AsciiNames.spell(stem)) : stem,
                siblings.isEmpty() ? "" : kind.suffix(),
                Identifiers.MAX_BYTES,
                path.identity(),
                name -> isTaken(name) || declaredNames.contains(Spelling.fold(name)));
    }

    static String plain(String text) {
        String name = Identifiers.plain(text);
        return RESERVED.contains(name) || SearchMapping.METADATA_FIELDS.contains(name) ? name + "_" : name;
    }

    private boolean isTaken(String name) {
        return taken.contains(Spelling.fold(name));
    }

    private void add(String name, Column.Role role, FieldPath path, Kind kind) {
        Column column = new Column(table.columns().size() + added.size(), name, role, path, kind);
        added.add(column);
        note(column);
    }

    private void note(Column column) {
        taken.add(Spelling.fold(column.name()));
        byPath.computeIfAbsent(column.path(), path -> new ArrayList<>()).add(column);
    }
}
