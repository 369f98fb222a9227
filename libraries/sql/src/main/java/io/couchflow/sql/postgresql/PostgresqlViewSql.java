// SPDX-License-Identifier: Apache-2.0
package io.couchflow.sql.postgresql;

import static io.couchflow.sql.ViewSql.when;
import static java.util.stream.Collectors.joining;

import io.couchflow.json.FieldPath;
import io.couchflow.sql.SqlView;
import io.couchflow.sql.ViewSql;
import io.couchflow.sql.ViewStamp;
import io.couchflow.tables.catalog.Kind;
import java.util.List;
import java.util.function.Function;
import java.util.function.UnaryOperator;

/**
 * Reads arrays as the type json, which keeps a number's text. The type jsonb cannot tell 1e18 from an integer.
 *
 * @param jsonb whether the column is of that type, which keeps no marks and writes a number of any size in full
 */
record PostgresqlViewSql(Postgresql database, boolean jsonb) implements ViewSql {
    @Override
    public ViewSql overNativeJson() {
        return new PostgresqlViewSql(database, true);
    }

    @Override
    public String jsonText(String column) {
        return jsonb ? column + "::text" : column;
    }

    /** Means the same whatever {@code standard_conforming_strings} is. */
    @Override
    public String literal(String text) {
        return "E'" + text.replace("\\", "\\\\").replace("'", "''") + "'";
    }

    @Override
    public String joinElements(String array) {
        return "CROSS JOIN LATERAL json_array_elements(CAST(" + array + " AS json)) WITH ORDINALITY e(v, n)";
    }

    @Override
    public String joinMembers(String object) {
        return "CROSS JOIN LATERAL json_each(CAST(" + object + " AS json)) e(k, v)";
    }

    @Override
    public String memberKey() {
        return "e.k";
    }

    @Override
    public String elementIndex() {
        return "e.n - 1";
    }

    @Override
    public String elementValue(FieldPath path, Function<ByJsonType, String> choice) {
        String value = path.keys().stream().map(key -> " -> " + literal(key)).collect(joining("", "(e.v", ")"));
        String raw = value + "::text";
        UnaryOperator<String> is = type -> "json_typeof(" + value + ") = '" + type + "'";
        String isInteger = raw + " ~ '^-?[0-9]+$'";
        String integer = when(isInteger, raw + "::bigint");
        String fraction = when(raw + " ~ '^-?[0-9]+[.eE]'", raw + "::float8");
        if (jsonb) {
            String number = raw + "::numeric";
            String fits = number + " BETWEEN " + Long.MIN_VALUE + " AND " + Long.MAX_VALUE;
            String isDouble = number + " = 0 OR abs(" + number + ") BETWEEN 1e-323 AND 1.7976931348623157e308";
            integer = when(isInteger, when(fits, raw + "::bigint"));
            fraction = when(
                    is.apply("number"),
                    when("NOT (" + isInteger + " AND " + fits + ") AND (" + isDouble + ")", raw + "::float8"));
        }
        return choice.apply(new ByJsonType(
                when(is.apply("string"), value + " #>> '{}'"),
                when(is.apply("boolean"), raw + " = 'true'"),
                integer,
                fraction,
                when(is.apply("array"), raw),
                when(is.apply("object"), raw)));
    }

    @Override
    public String elementWithout(List<Shown> values) {
        String removals = values.stream()
                .map(shown -> " #- CASE WHEN " + shown.value() + " IS NULL THEN '{}' ELSE ARRAY["
                        + shown.path().keys().stream().map(this::literal).collect(joining(", ")) + "] END")
                .collect(joining());
        return when("json_typeof(e.v) = 'object'", "(e.v::jsonb" + removals + ")::text");
    }

    @Override
    public String positionOf(String part, String text) {
        return "strpos(" + text + ", " + part + ")";
    }

    @Override
    public String cast(String value, Kind kind) {
        return "CAST(" + value + " AS " + database.type(kind) + ")";
    }

    @Override
    public String fractionText(String number) {
        return "(" + number + ")::text::numeric::text";
    }

    @Override
    public String timeText(String value, Kind kind) {
        String time = kind.type() == Kind.Type.DATE ? "" : "\"T\"HH24:MI:SS.MS\"Z\"";
        return "to_char(" + value + ", 'YYYY-MM-DD" + time + "')";
    }

    @Override
    public String isPlainNumber(String text) {
        return text + " ~ '" + PLAIN_NUMBER + "'";
    }

    @Override
    public String isDateTime(String text) {
        return text + " ~ '" + DATE_TIME + "'";
    }

    @Override
    public String timestamp(String localText, String offsetMinutes) {
        return "(" + localText + "::timestamp - " + offsetMinutes + " * interval '1 minute')";
    }

    /** An interval is multiplied as a double, which would lose the milliseconds of a far year. */
    @Override
    public String timestampOfEpoch(String milliseconds) {
        return "(timestamp 'epoch' + " + milliseconds + " / 1000 * interval '1 second' + " + milliseconds
                + " % 1000 * interval '1 millisecond')";
    }

    @Override
    public String lastCode(String text) {
        return "ascii(right(" + text + ", 1))";
    }

    @Override
    public String exact(String text) {
        return text;
    }

    /** Drops the view only if it cannot be replaced, since users' views may depend on it. */
    @Override
    public List<String> script(SqlView view) {
        String create = "CREATE OR REPLACE " + view.definition(database, view.byAge());
        return List.of("DO "
                + dollarQuoted("DECLARE definition text := " + dollarQuoted(create)
                        + ";\nBEGIN EXECUTE definition;\nEXCEPTION WHEN invalid_table_definition THEN "
                        + SqlView.drop(database, view.name()) + "; EXECUTE definition;\nEND"));
    }

    /** The tag is the text's hash, which the text cannot hold. */
    private static String dollarQuoted(String text) {
        String tag = "$q" + ViewStamp.hash(text) + "$";
        return tag + "\n" + text + "\n" + tag;
    }
}
