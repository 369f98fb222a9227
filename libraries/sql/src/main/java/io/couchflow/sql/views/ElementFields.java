// SPDX-License-Identifier: Apache-2.0
package io.couchflow.sql.views;

import static io.couchflow.sql.ViewSql.when;

import io.couchflow.json.FieldPath;
import io.couchflow.sql.ViewSql;
import io.couchflow.tables.catalog.ArrayView;
import io.couchflow.tables.catalog.Column;
import io.couchflow.tables.catalog.Element;
import io.couchflow.tables.catalog.Identifiers;
import io.couchflow.tables.catalog.Kind;
import io.couchflow.tables.flatten.ArrayMarks;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Reads the elements of one column of arrays, or the values of one of maps. */
record ElementFields(ViewSql sql, Column array, ArrayView view) {
    static final List<String> EXTRA = List.of("_extra");

    /** What follows FROM. It decodes the {@link ArrayMarks}, and gives no rows for JSON of another type. */
    String join(String stored) {
        String column = sql.jsonText(stored);
        String lone = sql.literal(ArrayMarks.LONE_ESCAPE);
        String asText = "replace(" + column + ", " + lone + ", " + sql.literal("\\" + ArrayMarks.LONE_ESCAPE) + ")";
        String readable = "CASE " + sql.lastCode(column) + " WHEN " + (int) (isMap() ? '}' : ']') + " THEN " + column
                + " WHEN " + (int) ArrayMarks.HAS_LONE_SURROGATES + " THEN " + asText + " END";
        String json = "replace(" + readable + ", " + sql.literal(ArrayMarks.AS_TEXT) + ", '\"')";
        return isMap() ? sql.joinMembers(json) : sql.joinElements(json);
    }

    private boolean isMap() {
        return array.kind().isMap();
    }

    ViewColumn index(String arrayName, long logOffset) {
        return isMap()
                ? new ViewColumn(arrayName + "_key", ViewColumn.Rank.KEY, logOffset, "key", Kind.TEXT, sql.memberKey())
                : new ViewColumn(
                        arrayName + "_index", ViewColumn.Rank.KEY, logOffset, "index", Kind.BIGINT, sql.elementIndex());
    }

    /** Each path begins with the array's. */
    List<SiblingColumns> fields() {
        Map<FieldPath, List<ViewColumn>> byPath = new LinkedHashMap<>();
        List<ViewSql.Shown> shown = new ArrayList<>();
        for (Element element : view.elements()) {
            FieldPath path = element.path();
            List<ViewColumn> siblings = byPath.computeIfAbsent(path, unused -> new ArrayList<>());
            String value = sql.elementValue(path, byType -> choose(element, siblings, byType));
            String name = nameBelow(array.name(), path.keys())
                    + (siblings.isEmpty() ? "" : element.kind().suffix());
            siblings.add(new ViewColumn(
                    name,
                    ViewColumn.Rank.DERIVED,
                    view.logOffset(element),
                    path.identity() + element.kind(),
                    element.kind(),
                    value));
            if (!path.keys().isEmpty()) {
                shown.add(new ViewSql.Shown(path, value));
            }
        }
        List<SiblingColumns> fields = new ArrayList<>();
        byPath.forEach(
                (path, columns) -> fields.add(new SiblingColumns(array.path().then(path.keys()), columns)));
        if (view.hasExtra()) {
            String rest = "nullif(" + sql.elementWithout(shown) + ", '{}')";
            ViewColumn extra = new ViewColumn(
                    nameBelow(array.name(), EXTRA),
                    ViewColumn.Rank.DERIVED,
                    view.logOffset(null),
                    "extra",
                    Kind.JSON,
                    rest);
            fields.add(new SiblingColumns(array.path().then(EXTRA), List.of(extra)));
        }
        return fields;
    }

    static String nameBelow(String name, List<String> keys) {
        return keys.isEmpty() ? name : name + Identifiers.plain("_" + String.join("_", keys));
    }

    /** As in a table, a small integer goes to the first sibling that takes it. */
    private String choose(Element element, List<ViewColumn> earlier, ViewSql.ByJsonType byType) {
        boolean takesSmall = earlier.stream()
                .noneMatch(column ->
                        column.kind().equals(Kind.NUMBER) || column.kind().equals(Kind.BIGINT));
        String integer = byType.integer();
        return switch (element.kind().type()) {
            case BOOLEAN -> byType.bool();
            case NUMBER ->
                takesSmall
                        ? ViewSql.firstOf(List.of(byType.fraction(), when(Casts.isSmall(integer), integer)))
                        : byType.fraction();
            case BIGINT -> takesSmall ? integer : when("NOT (" + Casts.isSmall(integer) + ")", integer);
            case JSON ->
                element.path().keys().size() < Element.MAX_KEYS
                        ? byType.array()
                        : ViewSql.firstOf(List.of(byType.array(), byType.object()));
            case TEXT, DECIMAL, DATE, TIMESTAMP -> byType.text();
        };
    }
}
