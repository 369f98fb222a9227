// SPDX-License-Identifier: Apache-2.0
package io.couchflow.sql.views;

import static io.couchflow.sql.ViewSql.when;
import static io.couchflow.tables.flatten.DeclaredType.MAX_CHARS;

import io.couchflow.sql.ViewSql;
import io.couchflow.tables.catalog.Kind;
import io.couchflow.tables.flatten.DeclaredType;
import io.couchflow.tables.flatten.TimePattern;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntFunction;
import java.util.function.UnaryOperator;

/** A metaschema's {@link DeclaredType}s. Each value is tested before it is cast, because the databases' casts fail or guess. */
record Casts(ViewSql sql) {
    private static final String EPOCH_RANGE =
            " BETWEEN " + DeclaredType.EARLIEST.toEpochMilli() + " AND " + DeclaredType.LATEST.toEpochMilli();
    /** Milliseconds in that range have no more. */
    private static final int EPOCH_DIGITS = 15;

    /** Whether a double holds this integer. */
    static String isSmall(String integer) {
        return integer + " BETWEEN -" + Kind.MAX_EXACT_DOUBLE + " AND " + Kind.MAX_EXACT_DOUBLE;
    }

    /** The value of whichever sibling has one, as this type; NULL if it does not fit. */
    String merged(List<ViewColumn> siblings, DeclaredType type) {
        return ViewSql.firstOf(
                siblings.stream().map(column -> cast(column, type)).toList());
    }

    /** The id that the siblings name. A whole number names the id that is its text. */
    String id(List<ViewColumn> siblings) {
        return sql.exact(ViewSql.firstOf(siblings.stream()
                .map(column -> column.kind().equals(Kind.NUMBER)
                        ? sql.exact(sql.cast(whole(column.sql()), Kind.TEXT))
                        : text(column))
                .toList()));
    }

    private String cast(ViewColumn column, DeclaredType type) {
        Kind kind = type.kind();
        String value = column.sql();
        boolean isNumber = column.kind().equals(Kind.NUMBER);
        boolean isInteger = column.kind().equals(Kind.BIGINT);
        if (kind.equals(column.kind()) && !kind.equals(Kind.TEXT)) {
            return value;
        }
        return switch (kind.type()) {
            case TEXT, JSON -> text(column);
            case BOOLEAN -> ofText(column, this::bool);
            case NUMBER ->
                isInteger
                        ? when(isSmall(value), sql.cast(value, kind))
                        : ofText(
                                column,
                                text -> decimal(text, DeclaredType.NUMBER_DIGITS, MAX_CHARS, sql.cast(text, kind)));
            case BIGINT -> isNumber ? whole(value) : ofText(column, this::integer);
            case DECIMAL ->
                ofText(column, text -> {
                    String cast = sql.cast(kind.scale() == 0 ? beforePoint(text) : text, kind);
                    return decimal(text, Kind.DECIMAL_DIGITS - kind.scale(), kind.scale(), cast);
                });
            case DATE, TIMESTAMP -> time(column, type);
        };
    }

    /** As an epoch time, by the pattern, or in ISO 8601. */
    private String time(ViewColumn column, DeclaredType type) {
        Kind kind = type.kind();
        boolean isDate = kind.type() == Kind.Type.DATE;
        UnaryOperator<String> day = text -> sql.cast("substr(" + text + ", 1, 10)", kind);
        List<String> ways = new ArrayList<>();
        if (type.unit() != null) {
            ways.add(sql.let(milliseconds(column, type.unit()), epoch -> {
                String time = sql.cast(sql.timestampOfEpoch(epoch), Kind.TIMESTAMP);
                return when(epoch + EPOCH_RANGE, isDate ? day.apply(sql.timeText(time, Kind.TIMESTAMP)) : time);
            }));
        }
        TimePattern pattern = type.pattern();
        if (pattern != null) {
            ways.add(sql.let(
                    ofText(column, text -> PatternCast.toIso(sql, pattern, text)),
                    text -> ifDateTime(
                            text,
                            isDate
                                    ? day.apply(text)
                                    : sql.cast(sql.timestamp("substr(" + text + ", 1, 23)", "0"), kind))));
        }
        if (ways.isEmpty() || !isNumeric(column)) {
            ways.add(ofText(column, text -> ifDateTime(text, isDate ? day.apply(text) : timestamp(text, kind))));
        }
        return ViewSql.firstOf(ways);
    }

    private static boolean isNumeric(ViewColumn column) {
        return column.kind().equals(Kind.NUMBER) || column.kind().equals(Kind.BIGINT);
    }

    /** Moves the point in the number's text, which no database rounds. */
    private String milliseconds(ViewColumn column, DeclaredType.EpochUnit unit) {
        if (unit.exponent == 0 && isNumeric(column)) {
            return column.kind().equals(Kind.NUMBER) ? whole(column.sql()) : column.sql();
        }
        return ofText(column, text -> {
            String whole = beforePoint(text);
            if (unit.exponent > 0) {
                String fraction = sql.concat("substr(" + text + ", " + point(text) + " + 1)", "'000'");
                String moved = sql.concat(whole, "substr(" + fraction + ", 1, " + unit.exponent + ")");
                return decimal(text, EPOCH_DIGITS, MAX_CHARS, sql.cast(moved, Kind.BIGINT));
            }
            String moved = "CASE WHEN length(replace(" + whole + ", '-', '')) > " + -unit.exponent + " THEN substr("
                    + whole + ", 1, length(" + whole + ") - " + -unit.exponent + ") ELSE '0' END";
            return decimal(text, EPOCH_DIGITS - unit.exponent, 0, sql.cast(moved, Kind.BIGINT));
        });
    }

    private String ofText(ViewColumn column, UnaryOperator<String> parse) {
        return sql.let(text(column), text -> when("length(" + text + ") < " + MAX_CHARS, parse.apply(text)));
    }

    String text(ViewColumn column) {
        String value = column.sql();
        return sql.exact(
                switch (column.kind().type()) {
                    case TEXT, JSON -> value;
                    case BOOLEAN -> "CASE WHEN " + value + " THEN 'true' WHEN NOT " + value + " THEN 'false' END";
                    case BIGINT, DECIMAL -> sql.cast(value, Kind.TEXT);
                    case NUMBER -> numberText(value);
                    case DATE, TIMESTAMP -> sql.timeText(value, column.kind());
                });
    }

    /** Outside this range each database has a notation of its own. */
    private String numberText(String number) {
        return "coalesce(" + sql.cast(whole(number), Kind.TEXT) + ", "
                + when(
                        "abs(" + number + ") BETWEEN " + DeclaredType.SMALLEST_PLAIN + " AND " + Kind.MAX_EXACT_DOUBLE,
                        sql.fractionText(number))
                + ")";
    }

    private String whole(String number) {
        String cast = sql.cast(number, Kind.BIGINT);
        return when("abs(" + number + ") <= " + Kind.MAX_EXACT_DOUBLE, when(number + " = " + cast, cast));
    }

    private String bool(String text) {
        return "CASE WHEN " + text + " IN ('true', '1') THEN TRUE WHEN " + text + " IN ('false', '0') THEN FALSE END";
    }

    private String integer(String text) {
        String whole = beforePoint(text);
        String digits = "replace(" + whole + ", '-', '')";
        String fits = "length(" + digits + ") < 19 OR " + digits + " <= '" + Long.MAX_VALUE + "' OR " + whole + " = '"
                + Long.MIN_VALUE + "'";
        return decimal(text, 19, 0, when(fits, sql.cast(whole, Kind.BIGINT)));
    }

    /** The value if the text is a number with at most so many digits before and after its point. */
    private String decimal(String text, int before, int after, String value) {
        String surplus = "substr(" + text + ", " + point(text) + " + " + (after + 1) + ")";
        return when(
                sql.isPlainNumber(text) + " AND length(replace(" + beforePoint(text) + ", '-', '')) <= " + before
                        + " AND replace(" + surplus + ", '0', '') = ''",
                value);
    }

    private String beforePoint(String text) {
        return "substr(" + text + ", 1, " + point(text) + " - 1)";
    }

    private String point(String text) {
        return sql.positionOf("'.'", sql.concat(text, "'.'"));
    }

    private String ifDateTime(String text, String value) {
        return when(sql.isDateTime(text) + " AND substr(" + text + ", 1, 4) >= '1583'", value);
    }

    /** A day alone begins at midnight in UTC. Digits past the milliseconds are cut, where a cast would round them. */
    private String timestamp(String text, Kind kind) {
        String length = "length(" + text + ")";
        String zoneChars = "CASE WHEN " + length + " = 10 THEN 0 WHEN " + sql.lastCode(text) + " = " + (int) 'Z'
                + " THEN 1 ELSE 6 END";
        String local = "substr(substr(" + text + ", 1, " + length + " - " + zoneChars + "), 1, 23)";
        String sign = "substr(" + text + ", " + length + " - 5, 1)";
        IntFunction<String> signed = fromEnd ->
                sql.cast(sql.concat(sign, "substr(" + text + ", " + length + " - " + fromEnd + ", 2)"), Kind.BIGINT);
        String offset = "CASE WHEN " + zoneChars + " = 6 THEN " + signed.apply(4) + " * 60 + " + signed.apply(1)
                + " ELSE 0 END";
        return sql.cast(sql.timestamp(local, offset), kind);
    }
}
