// SPDX-License-Identifier: Apache-2.0
package io.couchflow.sql.mysql;

import static io.couchflow.sql.ViewSql.when;
import static io.couchflow.tables.flatten.DeclaredType.MAX_CHARS;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import io.couchflow.json.FieldPath;
import io.couchflow.sql.SqlView;
import io.couchflow.sql.ViewSql;
import io.couchflow.tables.catalog.Kind;
import java.util.HexFormat;
import java.util.List;
import java.util.function.Function;
import java.util.regex.Pattern;

/** Reads arrays with JSON_TABLE, and compares text in a binary collation. */
record MysqlViewSql(Mysql database) implements ViewSql {
    private static final Pattern PLAIN_ASCII = Pattern.compile("[ -~&&[^\\\\']]*");
    /** No stored array has U+0000. */
    private static final FieldPath NOWHERE = new FieldPath(List.of("\0"));

    /** What a backslash means depends on the SQL mode, and a view's stored text ends at U+FFFF. */
    @Override
    public String literal(String text) {
        return PLAIN_ASCII.matcher(text).matches()
                ? "'" + text + "'"
                : "CONVERT(x'" + HexFormat.of().formatHex(text.getBytes(UTF_8)) + "' USING utf8mb4)";
    }

    @Override
    public String joinElements(String array) {
        return "CROSS JOIN JSON_TABLE(" + array + ", '$[*]' COLUMNS (n FOR ORDINALITY, v JSON PATH '$')) e";
    }

    /** JSON_TABLE gives keys or values, in the same order. To look up each key would parse the object once for each. */
    @Override
    public String joinMembers(String object) {
        return "CROSS JOIN LATERAL (SELECT max(m.k) AS k, CAST(max(CAST(m.v AS CHAR CHARACTER SET utf8mb4)) AS JSON) AS v FROM JSON_TABLE(json_array(json_keys("
                + object + "), CAST(" + object + " AS JSON)), '$' COLUMNS ("
                + "NESTED PATH '$[0][*]' COLUMNS (kn FOR ORDINALITY, k LONGTEXT CHARACTER SET utf8mb4 PATH '$'), "
                + "NESTED PATH '$[1].*' COLUMNS (vn FOR ORDINALITY, v JSON PATH '$'))) m"
                + " WHERE coalesce(m.kn, m.vn) > 0 GROUP BY coalesce(m.kn, m.vn)) e";
    }

    @Override
    public String memberKey() {
        return exact("e.k");
    }

    @Override
    public String elementIndex() {
        return "CAST(e.n AS SIGNED) - 1";
    }

    @Override
    public String elementValue(FieldPath path, Function<ByJsonType, String> choice) {
        String value = path.keys().isEmpty() ? "e.v" : "json_extract(e.v, " + literal(ViewSql.jsonPath(path)) + ")";
        String type = "json_type(" + value + ")";
        String text = "json_unquote(" + value + ")";
        return choice.apply(new ByJsonType(
                when(type + " = 'STRING'", text),
                when(type + " = 'BOOLEAN'", text + " = 'true'"),
                when(type + " LIKE '%INTEGER'", cast(value, Kind.BIGINT)),
                when(type + " = 'DOUBLE'", cast(value, Kind.NUMBER)),
                when(type + " = 'ARRAY'", text),
                when(type + " = 'OBJECT'", text)));
    }

    @Override
    public String elementWithout(List<Shown> values) {
        String nowhere = literal(ViewSql.jsonPath(NOWHERE));
        String paths = values.stream()
                .map(shown -> ", if(" + shown.value() + " IS NULL, " + nowhere + ", "
                        + literal(ViewSql.jsonPath(shown.path())) + ")")
                .collect(joining());
        return when("json_type(e.v) = 'OBJECT'", "json_unquote(json_remove(e.v, " + nowhere + paths + "))");
    }

    @Override
    public String concat(String... texts) {
        return "concat(" + String.join(", ", texts) + ")";
    }

    @Override
    public String exact(String text) {
        return "(CONVERT(" + text + " USING utf8mb4) COLLATE utf8mb4_0900_bin)";
    }

    @Override
    public String cast(String value, Kind kind) {
        String type = switch (kind.type()) {
            case TEXT, JSON -> "CHAR CHARACTER SET utf8mb4";
            case BOOLEAN, BIGINT -> "SIGNED";
            case NUMBER, DECIMAL, DATE, TIMESTAMP -> database.type(kind);
        };
        return "CAST(" + value + " AS " + type + ")";
    }

    @Override
    public String fractionText(String number) {
        return "trim(TRAILING '0' FROM " + cast("CAST(" + number + " AS DECIMAL(65, 30))", Kind.TEXT) + ")";
    }

    @Override
    public String timeText(String value, Kind kind) {
        return kind.type() == Kind.Type.DATE
                ? cast(value, Kind.TEXT)
                : concat("left(date_format(" + value + ", '%Y-%m-%dT%H:%i:%s.%f'), 23)", "'Z'");
    }

    @Override
    public String isPlainNumber(String text) {
        return matches(text, PLAIN_NUMBER);
    }

    @Override
    public String isDateTime(String text) {
        return matches(text, DATE_TIME);
    }

    /** A match that takes many steps is an error, so it is not shown a long text. */
    private static String matches(String text, String pattern) {
        return "regexp_like(left(" + text + ", " + MAX_CHARS + "), '" + pattern + "', 'cn')";
    }

    @Override
    public String timestamp(String localText, String offsetMinutes) {
        return "(CAST(" + localText + " AS DATETIME(3)) - INTERVAL " + offsetMinutes + " MINUTE)";
    }

    @Override
    public String timestampOfEpoch(String milliseconds) {
        return "(CAST('1970-01-01' AS DATETIME) + INTERVAL " + milliseconds + " * 1000 MICROSECOND)";
    }

    @Override
    public String lastCode(String text) {
        return "ascii(right(" + text + ", 1))";
    }

    @Override
    public String positionOf(String part, String text) {
        return "instr(" + text + ", " + part + ")";
    }

    @Override
    public List<String> script(SqlView view) {
        return List.of("CREATE OR REPLACE " + view.definition(database, view.byAge()));
    }
}
