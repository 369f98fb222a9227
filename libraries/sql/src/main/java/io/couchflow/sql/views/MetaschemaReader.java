// SPDX-License-Identifier: Apache-2.0
package io.couchflow.sql.views;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.core.JsonLocation;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import io.couchflow.errors.InputException;
import io.couchflow.json.FieldPath;
import io.couchflow.json.Json;
import io.couchflow.settings.Spelling;
import io.couchflow.sql.views.ViewDefinition.Located;
import io.couchflow.tables.catalog.Identifiers;
import io.couchflow.tables.catalog.Kind;
import io.couchflow.tables.flatten.DeclaredType;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;

/** Reads a metaschema's JSON, and keeps the place of each value. */
final class MetaschemaReader {
    private static final List<String> KEYS =
            List.of("from", "member", "where", "include", "exclude", "rename", "types", "joins");
    private static final List<String> TYPES =
            List.of("text", "boolean", "number", "int64", "decimal(2)", "date", "timestamp");

    private static final int MAX_SCALE = 300;

    private final JsonParser json;
    private final String fileName;

    private MetaschemaReader(JsonParser json, String fileName) {
        this.json = json;
        this.fileName = fileName;
    }

    static Map<String, ViewDefinition> read(String text, String fileName) {
        try (JsonParser json = Json.FACTORY.createParser(text.replaceFirst("^\\x{FEFF}", ""))) {
            MetaschemaReader reader = new MetaschemaReader(json, fileName);
            try {
                return reader.file();
            } catch (JsonProcessingException e) {
                throw new InputException(reader.line(requireNonNullElse(e.getLocation(), json.currentLocation()))
                        + ": this is not valid JSON.");
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private Map<String, ViewDefinition> file() throws IOException {
        Map<String, ViewDefinition> tables = new LinkedHashMap<>();
        json.nextToken();
        Set<String> keys = members(key -> {
            if (!key.equals("tables")) {
                throw unknown(key, List.of("tables"));
            }
            members(name -> tables.put(name, table(name)));
        });
        if (keys.isEmpty() || json.nextToken() != null) {
            throw mistake("a metaschema is one object, {\"tables\": {...}}.");
        }
        return tables;
    }

    private ViewDefinition table(String name) throws IOException {
        ViewDefinition table = new ViewDefinition(new Located<>(name, place()));
        if (name.isBlank()) {
            throw mistake("a table needs a name.");
        }
        members(key -> {
            switch (key) {
                case "from" -> table.from = value(text -> text);
                case "member" -> table.member = value(FieldPath::parse);
                case "include" -> patterns(table.include);
                case "exclude" -> patterns(table.exclude);
                case "rename" -> byPath(table.rename, text -> newName(text, table.rename.values()));
                case "types" -> byPath(table.types, MetaschemaReader::type);
                case "where" -> members(path -> table.where.put(parsed(path, FieldPath::parse), alternatives()));
                case "joins" -> members(path -> table.joins.put(parsed(path, FieldPath::parse), join()));
                default -> throw unknown(key, KEYS);
            }
        });
        return table;
    }

    private ViewDefinition.Join join() throws IOException {
        if (json.currentToken() != JsonToken.START_OBJECT) {
            return new ViewDefinition.Join(value(text -> text), null);
        }
        List<Located<String>> table = new ArrayList<>();
        List<Located<FieldPath>> on = new ArrayList<>();
        members(key -> {
            switch (key) {
                case "table" -> table.add(value(text -> text));
                case "on" -> on.add(value(FieldPath::parse));
                default -> throw unknown(key, List.of("table", "on"));
            }
        });
        if (table.isEmpty()) {
            throw mistake("a join needs a \"table\".");
        }
        on.removeIf(path -> path.value().equals(SiblingColumns.ID));
        return new ViewDefinition.Join(table.get(0), on.isEmpty() ? null : on.get(0));
    }

    private Located<List<Object>> alternatives() throws IOException {
        Located<List<Object>> values = new Located<>(new ArrayList<>(), place());
        if (json.currentToken() != JsonToken.START_ARRAY) {
            values.value().add(scalar());
            return values;
        }
        while (json.nextToken() != JsonToken.END_ARRAY) {
            values.value().add(scalar());
        }
        if (values.value().isEmpty()) {
            throw mistake("no row has one of no values. Give at least one.");
        }
        return values;
    }

    private Object scalar() throws IOException {
        return switch (json.currentToken()) {
            case VALUE_STRING -> json.getText();
            case VALUE_TRUE, VALUE_FALSE -> json.getBooleanValue();
            case VALUE_NULL -> WhereClause.NULL;
            case VALUE_NUMBER_INT, VALUE_NUMBER_FLOAT -> {
                BigDecimal number = json.getDecimalValue();
                if (Double.isInfinite(number.doubleValue()) || number.scale() > MAX_SCALE) {
                    throw mistake("no column holds this number.");
                }
                yield number;
            }
            default -> throw mistake("this must be a string, number, boolean or null, or a list of those.");
        };
    }

    private static String newName(String text, Collection<Located<String>> earlier) {
        String name = Identifiers.plain(text.strip());
        if (earlier.stream().anyMatch(other -> Spelling.fold(other.value()).equals(Spelling.fold(name)))) {
            throw new InputException("another path is renamed to " + Json.quote(name) + " too.");
        }
        return name;
    }

    private static DeclaredType type(String text) {
        DeclaredType type;
        try {
            type = DeclaredType.parse(text);
        } catch (InputException e) {
            throw DeclaredType.WITH_FORMAT.matcher(text).find() ? e : notAType(text);
        }
        if (type.kind().type() == Kind.Type.JSON) {
            throw notAType(text);
        }
        if (type.pattern() != null) {
            PatternCast.check(type.pattern());
        }
        return type;
    }

    private static InputException notAType(String text) {
        return new InputException(Json.quote(text) + " is none of the types " + String.join(", ", TYPES) + "."
                + Spelling.nearest(TYPES, text));
    }

    private void patterns(List<Located<FieldPath>> patterns) throws IOException {
        if (json.currentToken() != JsonToken.START_ARRAY) {
            patterns.add(value(FieldPath::parsePattern));
            return;
        }
        while (json.nextToken() != JsonToken.END_ARRAY) {
            patterns.add(value(FieldPath::parsePattern));
        }
    }

    private <T> void byPath(Map<FieldPath, Located<T>> values, Function<String, T> parser) throws IOException {
        members(key -> values.put(parsed(key, FieldPath::parse), value(parser)));
    }

    private <T> Located<T> value(Function<String, T> parser) throws IOException {
        String text = json.getValueAsString();
        if (text == null || text.isBlank()) {
            throw mistake("this must be a string that is not empty.");
        }
        return new Located<>(parsed(text, parser), place());
    }

    private <T> T parsed(String text, Function<String, T> parser) {
        try {
            return parser.apply(text);
        } catch (InputException e) {
            throw mistake(String.valueOf(e.getMessage()));
        }
    }

    private interface MemberReader {
        void read(String key) throws IOException;
    }

    private Set<String> members(MemberReader reader) throws IOException {
        if (json.currentToken() != JsonToken.START_OBJECT) {
            throw mistake("this must be an object.");
        }
        Set<String> keys = new HashSet<>();
        for (String key = json.nextFieldName(); key != null; key = json.nextFieldName()) {
            json.nextToken();
            if (!keys.add(key)) {
                throw mistake(Json.quote(key) + " stands here twice.");
            }
            reader.read(key);
        }
        return keys;
    }

    private InputException unknown(String key, List<String> known) {
        return mistake(Json.quote(key) + " is not a key here." + Spelling.nearest(known, key));
    }

    private InputException mistake(String fault) {
        return new InputException(place() + ": " + fault);
    }

    private String place() {
        String pointer = json.getParsingContext().pathAsPointer().toString();
        return line(json.currentTokenLocation()) + (pointer.isEmpty() ? "" : ", at " + Json.quote(pointer));
    }

    private String line(JsonLocation location) {
        return fileName + ":" + location.getLineNr() + ":" + Math.max(1, location.getColumnNr());
    }
}
