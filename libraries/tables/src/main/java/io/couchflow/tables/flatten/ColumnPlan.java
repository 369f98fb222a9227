// SPDX-License-Identifier: Apache-2.0
package io.couchflow.tables.flatten;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toList;

import io.couchflow.errors.InputException;
import io.couchflow.json.FieldPath;
import io.couchflow.json.Json;
import io.couchflow.settings.Spelling;
import io.couchflow.tables.catalog.CatalogEntry.ColumnChange;
import io.couchflow.tables.catalog.Column;
import io.couchflow.tables.catalog.Identifiers;
import io.couchflow.tables.catalog.Kind;
import io.couchflow.tables.catalog.Table;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** What a reload must change in a table, so that its columns are those that the rules would give a new one. */
public final class ColumnPlan {
    /** No value has such a kind unless it is declared. */
    static final Set<Kind.Type> DECLARED_ONLY = Set.of(Kind.Type.DECIMAL, Kind.Type.DATE, Kind.Type.TIMESTAMP);

    private final Table table;
    private final ColumnRules rules;
    private final List<ColumnChange> unused = new ArrayList<>();
    private final List<ColumnChange> required = new ArrayList<>();
    private final Set<String> takenNames = new HashSet<>();

    public ColumnPlan(Table table, ColumnRules rules, NaturalKinds natural) {
        this.table = table;
        this.rules = rules;
        table.columns().forEach(column -> takenNames.add(Spelling.fold(column.name())));
        Map<FieldPath, List<Column>> byPath = table.columns().stream()
                .filter(column -> column.role() == Column.Role.FIELD)
                .collect(groupingBy(Column::path, LinkedHashMap::new, toList()));
        byPath.forEach((path, columns) -> {
            PathRules at = rulesAt(rules, path);
            if (at == null) {
                columns.forEach(column -> unused.add(ColumnChange.drop(table, column)));
                return;
            }
            List<Column> kept = new ArrayList<>();
            for (Column column : columns) {
                if (column.kind().isMap() && at.flattens()) {
                    required.add(ColumnChange.drop(table, column));
                } else {
                    kept.add(column);
                }
            }
            if (!kept.isEmpty()) {
                plan(kept, at, natural);
            }
        });
        table.columns().forEach(this::planSystemColumn);
        orderByName();
    }

    private void planSystemColumn(Column column) {
        String name = rules.system().names().get(column.role());
        if (name == null
                && Set.of(Column.Role.SYNCED_AT, Column.Role.DELETED, Column.Role.RAW)
                        .contains(column.role())) {
            unused.add(ColumnChange.drop(table, column));
        } else if (name != null && column.role() == Column.Role.RAW && !name.equals(column.name())) {
            required.add(new ColumnChange(table.name(), column.name(), column.kind(), name, column.kind()));
        }
    }

    /** The changes without which the rules do not hold, in an order in which each can be made. Drops come first. */
    public List<ColumnChange> required() {
        return required;
    }

    /** Drops of columns that may stay, since rewriting the rows gives them just the values that belong there. */
    public List<ColumnChange> unused() {
        return unused;
    }

    /** The columns to claim for declared paths whose values are now spread over columns below them. */
    public static List<Column> additions(Table table, ColumnRules rules) {
        ColumnDraft draft = new ColumnDraft(table, rules);
        for (Declaration declared : rules.declarations()) {
            Table.Node node = Contradictions.nodeAt(table, declared.path());
            Kind kind = declared.kind();
            if (node != null && node.columns.isEmpty() && kind != null && holdsObjects(kind)) {
                draft.add(declared.path(), kind, declared.name());
            }
        }
        return draft.columns();
    }

    static boolean holdsObjects(@Nullable Kind kind) {
        return kind != null && kind.type() == Kind.Type.JSON;
    }

    /** Null where the path gets no column: it is excluded, or lies in an object that stays whole. */
    static @Nullable PathRules rulesAt(ColumnRules rules, FieldPath path) {
        PathRules at = rules.paths();
        for (String key : path.keys()) {
            if (holdsObjects(at.declaredKind())) {
                return null;
            }
            at = at.at(key);
        }
        return rules.redactor().excludes(path) ? null : at;
    }

    private void plan(List<Column> columns, PathRules at, NaturalKinds natural) {
        Declaration declared = at.declaration();
        String declaredName = declared == null ? null : declared.name();
        Column main = columns.stream()
                .filter(column -> column.name().equals(declaredName))
                .findFirst()
                .orElse(columns.get(0));
        Kind kind = at.declaredKind();
        boolean masked = rules.redactor().masks(main.path());
        if (kind == null && masked && !holdsObjects(main.kind())) {
            kind = Kind.TEXT;
        } else if (kind == null
                && !masked
                && !DECLARED_ONLY.contains(main.kind().type())
                && natural.wasDeclared().test(main.path())) {
            kind = natural.ofValues().apply(main.path()).orElse(null);
            if (kind == null) {
                columns.forEach(column -> unused.add(ColumnChange.drop(table, column)));
                return;
            }
        } else if (kind == null) {
            kind = DECLARED_ONLY.contains(main.kind().type())
                    ? natural.ofValues().apply(main.path()).orElse(null)
                    : main.kind();
        }
        if (kind == null) {
            columns.forEach(column -> required.add(ColumnChange.drop(table, column)));
            return;
        }
        ColumnChange change =
                new ColumnChange(table.name(), main.name(), main.kind(), nameOf(main, declaredName), kind);
        boolean changes = change.renames() || change.retypes();
        for (Column other : columns) {
            if (other.equals(main)) {
                continue;
            }
            if (other.kind().equals(kind)) {
                required.add(ColumnChange.drop(table, other));
            } else if (changes
                    || !main.equals(columns.get(0))
                    || DECLARED_ONLY.contains(other.kind().type())) {
                unused.add(ColumnChange.drop(table, other));
            }
        }
        if (changes) {
            required.add(change);
        }
    }

    /** A name that the path does not give comes from a declaration, and ends with it. */
    private String nameOf(Column column, @Nullable String declaredName) {
        if (declaredName != null) {
            boolean ours = table.columns().stream()
                    .anyMatch(other ->
                            other.role() != Column.Role.FIELD && other.name().equals(declaredName));
            return ours ? column.name() : declaredName;
        }
        String stem = ColumnDraft.plain(String.join("_", column.path().keys()));
        String ascii = ColumnDraft.plain(AsciiNames.spell(stem));
        String name = column.name().replaceFirst(column.kind().suffix() + "$", "");
        if (List.of(column.name(), name).stream().anyMatch(List.of(stem, ascii)::contains)
                || name.matches(".*_[0-9a-f]{6}")
                || column.path().equals(FieldPath.ATTACHMENTS)) {
            return column.name();
        }
        return Identifiers.unique(
                rules.asciiNames() ? ascii : stem,
                "",
                Identifiers.MAX_BYTES,
                column.path().identity(),
                candidate -> rules.declarations().stream().anyMatch(other -> candidate.equals(other.name()))
                        || !takenNames.add(Spelling.fold(candidate)));
    }

    /** A column can take a name only once its holder has given it up. */
    private void orderByName() {
        Set<String> held = new HashSet<>();
        table.columns().forEach(column -> held.add(Spelling.fold(column.name())));
        for (ColumnChange drop : List.copyOf(unused)) {
            if (required.stream().anyMatch(change -> drop.column().equals(change.newName()))) {
                unused.remove(drop);
                required.add(drop);
            }
        }
        List<ColumnChange> left = new ArrayList<>(required);
        required.clear();
        while (!left.isEmpty()) {
            ColumnChange next = left.stream()
                    .filter(ColumnChange::drops)
                    .findFirst()
                    .or(() -> left.stream()
                            .filter(change -> !change.renames()
                                    || !held.contains(Spelling.fold(requireNonNull(change.newName()))))
                            .findFirst())
                    .orElseThrow(() ->
                            new InputException("The table " + Json.quote(table.name()) + " has another column named "
                                    + Json.quote(requireNonNull(left.get(0).newName()))
                                    + ". Give that one a new name first, in a reload of its own."));
            left.remove(next);
            required.add(next);
            held.remove(Spelling.fold(next.column()));
            Optional.ofNullable(next.newName()).map(Spelling::fold).ifPresent(held::add);
        }
    }
}
