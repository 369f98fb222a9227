// SPDX-License-Identifier: Apache-2.0
package io.couchflow.copy.elastic;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.collect.Lists;
import io.couchflow.copy.Checkpoint;
import io.couchflow.copy.ExtraPaths;
import io.couchflow.copy.StoredRow;
import io.couchflow.copy.TableUsage;
import io.couchflow.copy.TargetReader;
import io.couchflow.json.FieldPath;
import io.couchflow.json.JsonTree;
import io.couchflow.tables.catalog.Catalog;
import io.couchflow.tables.catalog.Column;
import io.couchflow.tables.catalog.Kind;
import io.couchflow.tables.catalog.Table;
import io.couchflow.tables.flatten.RowDigest;
import io.couchflow.tables.flatten.SearchDocument;
import io.couchflow.tables.flatten.StoredValues;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A cluster's indices. The command's hold nested documents, and a stock sink's hold flat rows. */
final class ElasticReader implements TargetReader {
    private static final int IDS_PER_REQUEST = 5000;

    private final SearchClient client;
    private final boolean flat;
    private final boolean readsValues;

    ElasticReader(SearchClient client, boolean stockSink, boolean readsValues) {
        this.readsValues = readsValues;
        this.client = client;
        this.flat = stockSink;
    }

    @Override
    public Catalog ownCatalog() {
        return client.catalog();
    }

    @Override
    public Map<String, Checkpoint> checkpoints(Set<String> databases) {
        Map<String, Checkpoint> found = new HashMap<>();
        StateIndex state = new StateIndex(client);
        databases.forEach(
                name -> CheckpointLease.peek(state, name).ifPresent(checkpoint -> found.put(name, checkpoint)));
        return found;
    }

    @Override
    public TargetReader withValues() {
        return new ElasticReader(client, flat, true);
    }

    @Override
    public boolean isNested() {
        return !flat;
    }

    @Override
    public boolean has(Table table) {
        return search(table).refresh();
    }

    @Override
    public void read(Table table, @Nullable List<String> ids, @Nullable FieldPath split, Consumer<StoredRow> rows) {
        search(
                table,
                ids == null
                        ? List.of(IndexQueries.ALL)
                        : Lists.transform(
                                Lists.partition(ids, IDS_PER_REQUEST), some -> Map.of("ids", Map.of("values", some))),
                split,
                rows);
    }

    @Override
    public void readDatabase(Table table, String database, @Nullable FieldPath split, Consumer<StoredRow> rows) {
        search(table, List.of(flat ? IndexQueries.ALL : IndexQueries.ofDatabase(database)), split, rows);
    }

    private void search(
            Table table, List<Map<String, Object>> queries, @Nullable FieldPath split, Consumer<StoredRow> rows) {
        IndexQueries search = search(table);
        if (!search.refresh()) {
            return;
        }
        String rev = flat ? Column.REV : SearchDocument.REV;
        List<String> keys = split == null ? List.of() : flat ? textColumn(table, split) : split.keys();
        List<String> fields = readsValues
                ? IndexQueries.WHOLE
                : keys.isEmpty() ? List.of(rev, Column.DELETED) : List.of(rev, Column.DELETED, String.join(".", keys));
        String[] path = keys.toArray(String[]::new);
        Consumer<JsonTree> hits = hit -> rows.accept(new StoredRow(
                hit.text("_id"),
                hit.text("_source", rev),
                hit.path("_source").path(path).value() instanceof String text
                        && !isOwnField(keys, hit)
                        && StoredRow.isMisplaced(table, text),
                hit.text("_source", Column.DELETED).equals("true"),
                readsValues ? digest(table, hit.path("_source")) : ""));
        queries.forEach(query -> search.each(query, fields, hits));
    }

    /** In a shared index, {@code database} is Couchflow's, and not the document's field of that name. */
    private static boolean isOwnField(List<String> keys, JsonTree hit) {
        String database = Column.Role.DATABASE.columnName;
        return keys.equals(List.of(database)) && hit.text("_id").startsWith(hit.text("_source", database) + ":");
    }

    private String digest(Table table, JsonTree source) {
        if (flat) {
            List<@Nullable Object> values = new ArrayList<>();
            table.columns()
                    .forEach(column -> values.add(StoredValues.parse(
                            column.kind(), source.path(column.name()).value())));
            return RowDigest.of(table.columns(), values);
        }
        return RowDigest.ofNested(
                source.path(SearchDocument.TEXT).value() instanceof String refused
                        ? refused
                        : new String(source.toJson(), UTF_8));
    }

    private static List<String> textColumn(Table table, FieldPath path) {
        return table.columns().stream()
                .filter(column -> column.path().equals(path) && column.kind().type() == Kind.Type.TEXT)
                .map(Column::name)
                .toList();
    }

    @Override
    public TableUsage usage(Table table) {
        IndexQueries search = search(table);
        List<TableUsage.Entry> columns = new ArrayList<>(flat ? TableUsage.columnsOf(table) : List.of());
        if (!flat) {
            JsonTree mapping = client.accepted(client.send("GET", null, null, search.index(), "_mapping"));
            addFields(mapping.path(mapping.texts().keySet().iterator().next(), "mappings"), List.of(), columns);
            columns.removeIf(
                    field -> Set.of(SearchDocument.TEXT, SearchDocument.REFUSAL).contains(field.name()));
        }
        List<Map<String, Object>> queries =
                new ArrayList<>(Lists.transform(columns, column -> IndexQueries.exists(column.name())));
        queries.addAll(List.of(IndexQueries.ALL, IndexQueries.exists(SearchDocument.TEXT)));
        List<Long> counts = search.count(queries);
        ExtraPaths extra = new ExtraPaths();
        TableUsage.extraColumnOf(table)
                .ifPresent(name -> search.each(
                        IndexQueries.exists(name), List.of(name), hit -> extra.add(hit.text("_source", name))));
        return TableUsage.of(
                counts.get(columns.size()), columns, counts, extra, flat ? 0 : counts.get(columns.size() + 1));
    }

    private static void addFields(JsonTree mapping, List<String> keys, List<TableUsage.Entry> fields) {
        JsonTree properties = mapping.path("properties");
        for (String key : properties.texts().keySet()) {
            addFields(
                    properties.path(key),
                    Stream.concat(keys.stream(), Stream.of(key)).toList(),
                    fields);
        }
        if (!mapping.text("type").matches("|object|nested")) {
            fields.add(new TableUsage.Entry(String.join(".", keys), new FieldPath(keys), mapping.text("type"), 0));
        }
    }

    private IndexQueries search(Table table) {
        return new IndexQueries(client, flat ? table.name() : ElasticDestination.indexOf(table.name()));
    }

    @Override
    public void close() {
        client.close();
    }
}
