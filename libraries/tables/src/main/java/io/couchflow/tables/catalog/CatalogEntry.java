// SPDX-License-Identifier: Apache-2.0
package io.couchflow.tables.catalog;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import io.couchflow.json.FieldPath;
import io.couchflow.json.Json;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** A claim in the catalog's log, with its stored form: one JSON object. */
public sealed interface CatalogEntry {
    int VERSION = 1;

    /** The name of the table that it is about. */
    String table();

    record NewTable(Route route, String table, String topic) implements CatalogEntry {}

    record NewColumn(String table, Column column) implements CatalogEntry {}

    record NewArray(String table, String column, String view) implements CatalogEntry {}

    /** Keeps tables off the name of a metaschema's view, for as long as this table is in the catalog. */
    record NewView(String table, String view) implements CatalogEntry {}

    /** Without an element, it claims the column for the values that have none of their own. */
    record NewElement(String table, String column, @Nullable Element element) implements CatalogEntry {}

    default String toJson() {
        byte[] bytes = Json.write(json -> {
            json.writeStartObject();
            json.writeNumberField("version", VERSION);
            json.writeStringField("table", table());
            if (this instanceof NewTable table) {
                json.writeStringField("topic", table.topic());
                json.writeStringField("source", table.route().source());
                json.writeStringField("base", table.route().base());
                json.writeStringField("value", table.route().value());
            } else if (this instanceof NewColumn claim) {
                Column column = claim.column();
                json.writeStringField("column", column.name());
                json.writeNumberField("position", column.position());
                json.writeStringField("role", column.role().name().toLowerCase(Locale.ROOT));
                write(column.kind(), column.path(), json);
            } else if (this instanceof NewArray claim) {
                json.writeStringField("array", claim.column());
                json.writeStringField("view", claim.view());
            } else if (this instanceof NewView claim) {
                json.writeStringField("view", claim.view());
            } else if (this instanceof NewElement claim) {
                Element element = claim.element();
                json.writeStringField("array", claim.column());
                json.writeStringField("role", element == null ? "extra" : "field");
                if (element != null) {
                    write(element.kind(), element.path(), json);
                }
            }
            json.writeEndObject();
        });
        return new String(bytes, UTF_8);
    }

    private static void write(Kind kind, FieldPath path, JsonGenerator json) throws IOException {
        json.writeStringField("kind", kind.toString());
        json.writeArrayFieldStart("path");
        for (String key : path.keys()) {
            json.writeString(key);
        }
        json.writeEndArray();
    }

    static CatalogEntry parse(String text) {
        Map<String, String> fields = new HashMap<>();
        List<String> path = new ArrayList<>();
        try (JsonParser json = Json.FACTORY.createParser(text)) {
            for (JsonToken token = json.nextToken(); token != null; token = json.nextToken()) {
                if (token.isScalarValue() && json.getParsingContext().inArray()) {
                    path.add(json.getText());
                } else if (token.isScalarValue()) {
                    fields.put(json.currentName(), json.getValueAsString());
                }
            }
            return of(fields, List.copyOf(path));
        } catch (IOException | IllegalArgumentException e) {
            throw new CatalogException(
                    "The catalog holds an entry that Couchflow did not write. Keep other data out of it.");
        }
    }

    private static CatalogEntry of(Map<String, String> fields, List<String> path) {
        UnaryOperator<String> field =
                name -> Optional.ofNullable(fields.get(name)).orElseThrow(IllegalArgumentException::new);
        if (Integer.parseInt(field.apply("version")) != VERSION) {
            throw new CatalogException("The catalog was written by a newer release of Couchflow. Upgrade this one.");
        }
        if (fields.containsKey("view")) {
            return fields.containsKey("array")
                    ? new NewArray(field.apply("table"), field.apply("array"), field.apply("view"))
                    : new NewView(field.apply("table"), field.apply("view"));
        }
        if (fields.containsKey("array")) {
            boolean extra = field.apply("role").equals("extra");
            Element element = extra ? null : new Element(new FieldPath(path), Kind.parse(field.apply("kind")));
            return new NewElement(field.apply("table"), field.apply("array"), element);
        }
        if (!fields.containsKey("column")) {
            Route route = new Route(field.apply("source"), field.apply("base"), fields.get("value"));
            return new NewTable(route, field.apply("table"), field.apply("topic"));
        }
        return new NewColumn(
                field.apply("table"),
                new Column(
                        Integer.parseInt(field.apply("position")),
                        field.apply("column"),
                        Column.Role.valueOf(field.apply("role").toUpperCase(Locale.ROOT)),
                        new FieldPath(path),
                        Kind.parse(field.apply("kind"))));
    }
}
