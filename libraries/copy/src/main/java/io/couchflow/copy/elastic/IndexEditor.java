// SPDX-License-Identifier: Apache-2.0
package io.couchflow.copy.elastic;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.LinkedHashMultimap;
import com.google.common.collect.Multimap;
import io.couchflow.copy.TableEditor;
import io.couchflow.json.FieldPath;
import io.couchflow.json.JsonTree;
import io.couchflow.tables.catalog.CatalogEntry.ColumnChange;
import io.couchflow.tables.catalog.Column;
import io.couchflow.tables.catalog.Identifiers;
import io.couchflow.tables.catalog.Kind;
import io.couchflow.tables.catalog.Table;
import io.couchflow.tables.flatten.Redactor;
import io.couchflow.tables.flatten.SearchMapping;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;

/**
 * Changes the fields of indices. Those of a stock sink are its tables' columns.
 *
 * @param indexOf gives a table's index
 */
record IndexEditor(SearchClient client, Function<Table, String> indexOf) implements TableEditor {
    @Override
    public Multimap<ColumnChange, String> obstacles(Table table, List<ColumnChange> changes) {
        return LinkedHashMultimap.create();
    }

    @Override
    public void apply(Table table) {
        List<ColumnChange> changes = table.pendingChanges();
        IndexCopy index = new IndexCopy(client, indexOf.apply(table));
        index.find().ifPresent(old -> {
            Map<String, Object> fields = changed(old.fields(), changes);
            changes.stream()
                    .filter(ColumnChange::retypes)
                    .forEach(change ->
                            fields.put(requireNonNull(change.newName()), SearchMapping.field(change.newKind())));
            index.replace(old, String.valueOf(table.changeCount()), fields, row -> new JsonTree(changed(row, changes)));
        });
    }

    /** For an index of nested documents: the masked fields that are not text, and so would refuse their hashes. */
    List<String> maskedFields(Table table, Redactor redactor, boolean retype) {
        IndexCopy index = new IndexCopy(client, indexOf.apply(table));
        List<String> names = new ArrayList<>();
        (redactor.hasMasks() ? index.find() : Optional.<IndexCopy.Found>empty()).ifPresent(old -> {
            Map<String, Object> fields = asText(old.fields(), FieldPath.NONE, redactor, names);
            if (retype && !names.isEmpty()) {
                index.replace(old, Identifiers.hash(old.index(), 6), fields, document -> document);
            }
        });
        return names;
    }

    private static Map<String, Object> asText(
            JsonTree properties, FieldPath parent, Redactor redactor, List<String> names) {
        Map<String, Object> fields = IndexCopy.members(properties);
        fields.replaceAll((key, unused) -> {
            FieldPath path = parent.then(List.of(key));
            Map<String, Object> field = IndexCopy.members(properties.path(key));
            boolean own = parent.keys().isEmpty()
                    && (key.equals(Column.DELETED) || key.equals(Column.Role.SYNCED_AT.columnName));
            if (!own
                    && redactor.masks(path)
                    && !properties.text(key, "type").matches("|object|nested|.*text|.*keyword")) {
                names.add(String.join(".", path.keys()));
                return SearchMapping.field(Kind.TEXT);
            }
            field.computeIfPresent("properties", (name, below) -> asText(new JsonTree(below), path, redactor, names));
            return field;
        });
        return fields;
    }

    /** A document's values, or a mapping's fields, with the renamed ones under their new names and without the others that change. */
    private static Map<String, Object> changed(JsonTree byColumn, List<ColumnChange> changes) {
        Map<String, Object> members = IndexCopy.members(byColumn);
        for (ColumnChange change : changes) {
            Object value = members.remove(change.column());
            if (value != null && change.newName() != null && !change.retypes()) {
                members.put(change.newName(), value);
            }
        }
        return members;
    }

    @Override
    public boolean isEmpty(Table table) {
        IndexQueries queries = new IndexQueries(client, indexOf.apply(table));
        return queries.refresh() && queries.count(List.of(IndexQueries.ALL)).get(0) == 0;
    }

    /** Replaced documents stay in their segments until those are merged. The reply is ignored: a service may not allow it. */
    @Override
    public void erase(List<Table> tables) {
        tables.forEach(table -> client.send(
                "POST",
                "only_expunge_deletes=true&wait_for_completion=false",
                new byte[0],
                indexOf.apply(table),
                "_forcemerge"));
    }

    @Override
    public void close() {
        client.close();
    }
}
