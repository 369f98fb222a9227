// SPDX-License-Identifier: Apache-2.0
package io.couchflow.couchdb.view;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.core.JsonParser;
import io.couchflow.couchdb.mango.Collation;
import io.couchflow.couchdb.mango.JsonOrder;
import io.couchflow.json.Json;
import io.couchflow.json.JsonFields;
import io.couchflow.json.JsonTree;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The rows that one document emits. */
public final class ViewRows {
    /** {@code JSON.stringify} escapes a surrogate only if it lacks its other half. */
    private static final Pattern ESCAPE = Pattern.compile("\\\\(?:(ud[89a-f]..)|.)");

    /** The server sorts rows with equal keys as Erlang sorts their values. */
    private static final Comparator<Decoded> VIEW_ORDER = Comparator.<Decoded, Object>comparing(
                    Decoded::key, Collation.ORDER)
            .thenComparing(Decoded::value, JsonOrder.RAW);

    /** Both as JSON. */
    private record Row(String key, String value) {
        String toJson() {
            return "{\"key\":" + key + ",\"value\":" + value + "}";
        }
    }

    private record Decoded(
            Row row, @Nullable Object key, @Nullable Object value) {}

    private final List<Row> rows;

    private ViewRows(List<Row> rows) {
        this.rows = rows;
    }

    /** Takes a JSON array of {@code [key, value]}. Half a surrogate pair, which no target can store, becomes U+FFFD. */
    static ViewRows parse(String pairs) {
        String whole = pairs.contains("\\ud")
                ? ESCAPE.matcher(pairs)
                        .replaceAll(
                                escape -> escape.group(1) == null ? Matcher.quoteReplacement(escape.group()) : "\uFFFD")
                : pairs;
        byte[] json = whole.getBytes(UTF_8);
        List<Row> rows = new ArrayList<>(1);
        try (JsonParser parser = Json.FACTORY.createParser(json)) {
            parser.nextToken();
            JsonFields.eachElement(parser, () -> {
                rows.add(new Row(next(parser, json), next(parser, json)));
                parser.nextToken();
            });
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return new ViewRows(rows);
    }

    private static String next(JsonParser parser, byte[] json) throws IOException {
        parser.nextToken();
        return new String(Json.slice(parser, json), UTF_8);
    }

    /**
     * One record's value: a lone row's value if that is an object, and otherwise an object around what there is.
     *
     * @param namesDocument whether a key, or its first element, only names the document, so that a lone row can do without
     * @return null if there are no rows
     */
    public byte @Nullable [] toJson(Predicate<@Nullable Object> namesDocument) {
        if (rows.isEmpty()) {
            return null;
        }
        return (rows.size() == 1 ? alone(rows.get(0), namesDocument) : inViewOrder()).getBytes(UTF_8);
    }

    private static String alone(Row row, Predicate<@Nullable Object> namesDocument) {
        Object key = decode(row.key());
        if (!namesDocument.test(key instanceof List<?> array && !array.isEmpty() ? array.get(0) : key)) {
            return row.toJson();
        }
        return row.value().startsWith("{") ? row.value() : "{\"value\":" + row.value() + "}";
    }

    private String inViewOrder() {
        return rows.stream()
                .map(row -> new Decoded(row, decode(row.key()), decode(row.value())))
                .sorted(VIEW_ORDER)
                .map(decoded -> decoded.row().toJson())
                .collect(joining(",", "{\"rows\":[", "]}"));
    }

    private static @Nullable Object decode(String json) {
        return JsonTree.parse(json.getBytes(UTF_8)).value();
    }
}
