// SPDX-License-Identifier: Apache-2.0
package io.couchflow.tables;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.UnaryOperator;

/** A claim in the catalog's log, with its stored form: one JSON object. */
sealed interface CatalogEntry {
    int VERSION = 1;

    record NewTable(Route route, String name, String topic) implements CatalogEntry {}

    record NewColumn(String table, Column column) implements CatalogEntry {}

    default String toJson() {
        byte[] bytes = Json.write(json -> {
            json.writeStartObject();
            json.writeNumberField("version", VERSION);
            if (this instanceof NewTable table) {
                json.writeStringField("table", table.name());
                json.writeStringField("topic", table.topic());
                json.writeStringField("source", table.route().source());
                json.writeStringField("base", table.route().base());
                json.writeStringField("value", table.route().value());
            } else if (this instanceof NewColumn claim) {
                Column column = claim.column();
                json.writeStringField("table", claim.table());
                json.writeStringField("column", column.name());
                json.writeNumberField("position", column.position());
                json.writeStringField("role", column.role().name().toLowerCase(Locale.ROOT));
                json.writeStringField("kind", column.kind().toString());
                json.writeArrayFieldStart("path");
                for (String key : column.path().keys()) {
                    json.writeString(key);
                }
                json.writeEndArray();
            }
            json.writeEndObject();
        });
        return new String(bytes, UTF_8);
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
            throw new TableException(
                    "The catalog holds an entry that Couchflow did not write. Keep other data out of it.");
        }
    }

    private static CatalogEntry of(Map<String, String> fields, List<String> path) {
        UnaryOperator<String> field =
                name -> Optional.ofNullable(fields.get(name)).orElseThrow(IllegalArgumentException::new);
        if (Integer.parseInt(field.apply("version")) != VERSION) {
            throw new TableException("The catalog was written by a newer release of Couchflow. Upgrade this one.");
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
