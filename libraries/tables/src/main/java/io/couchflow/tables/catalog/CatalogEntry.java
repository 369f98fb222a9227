// SPDX-License-Identifier: Apache-2.0
package io.couchflow.tables.catalog;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Strings;
import io.couchflow.json.FieldPath;
import io.couchflow.json.JsonTree;
import java.io.UncheckedIOException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** A claim in the catalog's log, with its stored form: one JSON object. */
public sealed interface CatalogEntry {
    int VERSION = 1;

    /** That of maps, keys and a reload's changes. A release that lacks them must not read on past one. */
    int CHANGE_VERSION = 2;

    /** The name of the table that it is about. */
    String table();

    record NewTable(Route route, String table, String topic) implements CatalogEntry {}

    record NewColumn(String table, Column column) implements CatalogEntry {}

    record NewArray(String table, String column, String view) implements CatalogEntry {}

    /** Keeps tables off the name of a metaschema's view, for as long as this table is in the catalog. */
    record NewView(String table, String view) implements CatalogEntry {}

    /** Names the table that keeps the versions of this one's rows. */
    record NewHistory(String table, String history) implements CatalogEntry {}

    /** Without an element, it claims the column for the values that have none of their own. */
    record NewElement(String table, String column, @Nullable Element element) implements CatalogEntry {}

    /**
     * Renames, retypes or drops a column. It is void unless the table has a column of that name and kind.
     *
     * @param newName null to drop it
     */
    record ColumnChange(
            String table,
            String column,
            Kind kind,
            @Nullable String newName,
            Kind newKind) implements CatalogEntry {
        public static ColumnChange drop(Table table, Column column) {
            return new ColumnChange(table.name(), column.name(), column.kind(), null, column.kind());
        }

        public boolean drops() {
            return newName == null;
        }

        public boolean renames() {
            return newName != null && !newName.equals(column);
        }

        public boolean retypes() {
            return !newKind.equals(kind);
        }
    }

    /** Says that the target has followed the table's {@link ColumnChange}s so far. */
    record ChangesMade(String table) implements CatalogEntry {}

    /** Notes which key a transform masks a table with. The first counts, until an empty one clears it. */
    record MaskKey(String table, String fingerprint) implements CatalogEntry {}

    default String toJson() {
        Map<String, @Nullable Object> fields = new LinkedHashMap<>();
        fields.put("version", VERSION);
        fields.put("table", table());
        if (this instanceof NewTable table) {
            fields.put("topic", table.topic());
            fields.put("source", table.route().source());
            fields.put("base", table.route().base());
            fields.put("value", table.route().value());
        } else if (this instanceof NewColumn claim) {
            Column column = claim.column();
            fields.put("version", column.kind().isMap() ? CHANGE_VERSION : VERSION);
            fields.put("column", column.name());
            fields.put("position", column.position());
            fields.put("role", column.role().name().toLowerCase(Locale.ROOT));
            fields.put("kind", column.kind().toString());
            fields.put("path", column.path().keys());
        } else if (this instanceof NewArray claim) {
            fields.put("array", claim.column());
            fields.put("view", claim.view());
        } else if (this instanceof NewView claim) {
            fields.put("view", claim.view());
        } else if (this instanceof NewHistory claim) {
            fields.put("history", claim.history());
        } else if (this instanceof NewElement claim) {
            Element element = claim.element();
            fields.put("array", claim.column());
            fields.put("role", element == null ? "extra" : "field");
            if (element != null) {
                fields.put("kind", element.kind().toString());
                fields.put("path", element.path().keys());
            }
        } else if (this instanceof ColumnChange change) {
            fields.put("version", CHANGE_VERSION);
            fields.put("change", change.column());
            fields.put("kind", change.kind().toString());
            if (!change.drops()) {
                fields.put("new_name", change.newName());
                fields.put("new_kind", change.newKind().toString());
            }
        } else if (this instanceof ChangesMade) {
            fields.put("version", CHANGE_VERSION);
            fields.put("changes", "made");
        } else if (this instanceof MaskKey key) {
            fields.put("version", CHANGE_VERSION);
            fields.put("mask_key", key.fingerprint());
        }
        return new String(new JsonTree(fields).toJson(), UTF_8);
    }

    static CatalogEntry parse(String text) {
        try {
            JsonTree entry = JsonTree.parse(text.getBytes(UTF_8));
            List<String> keys =
                    entry.path("path").elements().stream().map(JsonTree::text).toList();
            return of(entry.texts(), new FieldPath(keys));
        } catch (UncheckedIOException | IllegalArgumentException e) {
            throw new CatalogException(
                    "The catalog holds an entry that Couchflow did not write. Keep other data out of it.");
        }
    }

    private static CatalogEntry of(Map<String, String> fields, FieldPath path) {
        UnaryOperator<String> field =
                name -> Optional.ofNullable(fields.get(name)).orElseThrow(IllegalArgumentException::new);
        int version = Integer.parseInt(field.apply("version"));
        if (version == CHANGE_VERSION && fields.containsKey("change")) {
            return new ColumnChange(
                    field.apply("table"),
                    field.apply("change"),
                    Kind.parse(field.apply("kind")),
                    fields.get("new_name"),
                    Kind.parse(fields.getOrDefault("new_kind", field.apply("kind"))));
        }
        if (version == CHANGE_VERSION && fields.containsKey("changes")) {
            return new ChangesMade(field.apply("table"));
        }
        if (version == CHANGE_VERSION && fields.containsKey("mask_key")) {
            return new MaskKey(field.apply("table"), field.apply("mask_key"));
        }
        if (version != VERSION && !(version == CHANGE_VERSION && fields.containsKey("column"))) {
            throw new CatalogException("The catalog was written by a newer release of Couchflow. Upgrade this one.");
        }
        if (fields.containsKey("history")) {
            return new NewHistory(field.apply("table"), field.apply("history"));
        }
        if (fields.containsKey("view")) {
            return fields.containsKey("array")
                    ? new NewArray(field.apply("table"), field.apply("array"), field.apply("view"))
                    : new NewView(field.apply("table"), field.apply("view"));
        }
        if (fields.containsKey("array")) {
            boolean extra = field.apply("role").equals("extra");
            Element element = extra ? null : new Element(path, Kind.parse(field.apply("kind")));
            return new NewElement(field.apply("table"), field.apply("array"), element);
        }
        if (!fields.containsKey("column")) {
            Route route =
                    new Route(field.apply("source"), field.apply("base"), Strings.emptyToNull(fields.get("value")));
            return new NewTable(route, field.apply("table"), field.apply("topic"));
        }
        return new NewColumn(
                field.apply("table"),
                new Column(
                        Integer.parseInt(field.apply("position")),
                        field.apply("column"),
                        Column.Role.valueOf(field.apply("role").toUpperCase(Locale.ROOT)),
                        path,
                        Kind.parse(field.apply("kind"))));
    }
}
