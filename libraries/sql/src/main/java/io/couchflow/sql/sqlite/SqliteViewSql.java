// SPDX-License-Identifier: Apache-2.0
package io.couchflow.sql.sqlite;

import static io.couchflow.sql.ViewSql.when;
import static java.util.stream.Collectors.joining;

import com.google.common.collect.Lists;
import io.couchflow.json.FieldPath;
import io.couchflow.sql.SqlView;
import io.couchflow.sql.ViewSql;
import io.couchflow.tables.catalog.Kind;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;

/** The views are read by whatever SQLite the analyst has, so they ask for no more than 3.38 does. */
record SqliteViewSql(Sqlite database) implements ViewSql {
    /** Before 3.45 a path had to spell a key as the JSON text does, and writers differ in what they escape. */
    private static final Pattern NEVER_ESCAPED = Pattern.compile("[\\w @#:-]+");

    private static final String TIMESTAMP = "'%Y-%m-%dT%H:%M:%fZ'";
    /** Some builds let a function take only 100. */
    private static final int ARGUMENTS = 99;

    @Override
    public String literal(String text) {
        return "'" + text.replace("'", "''") + "'";
    }

    @Override
    public String joinElements(String array) {
        return "CROSS JOIN json_each(" + array + ") e";
    }

    @Override
    public String joinMembers(String object) {
        return joinElements(object);
    }

    @Override
    public String memberKey() {
        return elementIndex();
    }

    @Override
    public String elementIndex() {
        return "e.key";
    }

    @Override
    public String elementValue(FieldPath path, Function<ByJsonType, String> choice) {
        List<String> keys = path.keys();
        if (keys.isEmpty()) {
            return choice.apply(byType("e.type", "e.value"));
        }
        if (keys.stream().allMatch(NEVER_ESCAPED.asMatchPredicate())) {
            String place = "(e.value, " + literal(ViewSql.jsonPath(path)) + ")";
            return when("e.type = 'object'", choice.apply(byType("json_type" + place, "json_extract" + place)));
        }
        List<String> steps = new ArrayList<>();
        List<String> conditions = new ArrayList<>();
        String last = "e";
        for (String key : keys) {
            String object = object(last);
            last = "k" + steps.size();
            steps.add("json_each(" + object + ") " + last);
            conditions.add(last + ".key = " + literal(key));
        }
        return "(SELECT " + choice.apply(byType(last + ".type", last + ".value")) + " FROM "
                + String.join(" CROSS JOIN ", steps) + " WHERE " + String.join(" AND ", conditions) + ")";
    }

    private static ByJsonType byType(String type, String value) {
        UnaryOperator<String> of = name -> when(type + " = '" + name + "'", value);
        String bool = "CASE " + type + " WHEN 'true' THEN 1 WHEN 'false' THEN 0 END";
        return new ByJsonType(
                of.apply("text"), bool, of.apply("integer"), of.apply("real"), of.apply("array"), of.apply("object"));
    }

    private static String object(String alias) {
        return when(alias + ".type = 'object'", alias + ".value");
    }

    /** An object has nothing at {@code $[0]}. */
    @Override
    public String elementWithout(List<Shown> values) {
        String rest = object("e");
        for (List<Shown> some : Lists.partition(values, ARGUMENTS)) {
            rest = some.stream()
                    .map(shown -> "iif(" + shown.value() + " IS NULL, '$[0]', "
                            + literal(ViewSql.jsonPath(shown.path())) + ")")
                    .collect(joining(", ", "json_remove(" + rest + ", ", ")"));
        }
        return rest;
    }

    /** Confluent's sink writes {@code 2024-02-29 10:00:00.123}, and a date with its midnight. */
    @Override
    public String stored(String column, Kind kind) {
        return switch (kind.type()) {
            case DATE -> "date(" + column + ")";
            case TIMESTAMP -> "strftime(" + TIMESTAMP + ", " + column + ")";
            case TEXT, JSON, BOOLEAN, NUMBER, BIGINT, DECIMAL -> column;
        };
    }

    @Override
    public String lastCode(String text) {
        return "unicode(substr(" + text + ", -1))";
    }

    /** SQLite parses every view whenever it opens the file or alters a table, so the text is kept short. */
    @Override
    public String let(String value, UnaryOperator<String> body) {
        return "(SELECT " + body.apply("v") + " FROM (SELECT " + value + " AS v))";
    }

    @Override
    public String cast(String value, Kind kind) {
        if (kind.type() == Kind.Type.DECIMAL && kind.scale() > 0) {
            String padded =
                    "%1$s || iif(instr(%1$s, '.'), '', '.') || '%2$s'".formatted(value, "0".repeat(kind.scale()));
            return "substr(" + padded + ", 1, instr(" + value + " || '.', '.') + " + kind.scale() + ")";
        }
        return "CAST(" + value + " AS " + database.type(kind) + ")";
    }

    @Override
    public String fractionText(String number) {
        IntFunction<String> digits = count ->
                "rtrim(printf('%!.*f', max(1, " + (count - 1) + " - substr(printf('%.16e', abs(v)), 20)), v), '0')";
        IntFunction<String> ifExact =
                count -> " WHEN CAST(" + digits.apply(count) + " AS REAL) = v THEN " + digits.apply(count);
        return let(number, v -> "CASE" + ifExact.apply(15) + ifExact.apply(16) + " ELSE " + digits.apply(17) + " END");
    }

    @Override
    public String timeText(String value, Kind kind) {
        return value;
    }

    @Override
    public String isPlainNumber(String text) {
        return text + " NOT GLOB '*[^0-9.-]*' AND json_valid(" + text + ")";
    }

    @Override
    public String isDateTime(String text) {
        String fraction = "substr(@, 20, length(@) - iif(@ GLOB '*Z', 20, 25))";
        return ("date(substr(@, 1, 10), '+0 days') = substr(@, 1, 10) AND (length(@) = 10 OR substr(@, 12, 2) < '24' AND ("
                        + "substr(@, 11) GLOB 'T[0-2][0-9]:[0-5][0-9]:[0-5][0-9]*Z' OR "
                        + "substr(@, 11) GLOB 'T[0-2][0-9]:[0-5][0-9]:[0-5][0-9]*[+-][01][0-9]:[0-5][0-9]') AND ("
                        + "# = '' OR # GLOB '.[0-9]*' AND # NOT GLOB '.*[^0-9]*'))")
                .replace("#", fraction)
                .replace("@", text);
    }

    @Override
    public String timestamp(String localText, String offsetMinutes) {
        return "strftime(" + TIMESTAMP + ", " + localText + ", (0 - " + offsetMinutes + ") || ' minutes')";
    }

    @Override
    public String timestampOfEpoch(String milliseconds) {
        return "strftime(" + TIMESTAMP + ", " + milliseconds + " / 1000.0, 'unixepoch')";
    }

    @Override
    public String positionOf(String part, String text) {
        return "instr(" + text + ", " + part + ")";
    }

    @Override
    public String exact(String text) {
        return text;
    }

    @Override
    public List<String> script(SqlView view) {
        return List.of(SqlView.drop(database, view.name()), "CREATE " + view.definition(database, view.byAge()));
    }
}
