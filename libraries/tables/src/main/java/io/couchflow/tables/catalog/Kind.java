// SPDX-License-Identifier: Apache-2.0
package io.couchflow.tables.catalog;

import io.couchflow.errors.InputException;
import io.couchflow.json.Json;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * What a column holds.
 *
 * @param scale the digits after the point of a decimal, and otherwise 0
 * @param isMap whether it is JSON whose objects have data for keys
 */
public record Kind(Type type, int scale, boolean isMap) {
    /** Each type with the class of its values in a {@code Row}. */
    public enum Type {
        /** {@link String}. */
        TEXT,
        /** {@link Boolean}. */
        BOOLEAN,
        /** {@link Double}. */
        NUMBER,
        /** {@link String}. */
        JSON,
        /** {@link Long}. */
        BIGINT,
        /** {@link java.math.BigDecimal}. */
        DECIMAL,
        /** {@link java.time.LocalDate}. */
        DATE,
        /** {@link java.time.Instant}. */
        TIMESTAMP
    }

    public static final Kind TEXT = new Kind(Type.TEXT, 0);
    public static final Kind BOOLEAN = new Kind(Type.BOOLEAN, 0);
    public static final Kind NUMBER = new Kind(Type.NUMBER, 0);
    public static final Kind JSON = new Kind(Type.JSON, 0);
    public static final Kind MAP = new Kind(Type.JSON, 0, true);
    public static final Kind BIGINT = new Kind(Type.BIGINT, 0);
    public static final Kind TIMESTAMP = new Kind(Type.TIMESTAMP, 0);

    /** Up to here a double holds every integer. */
    public static final long MAX_EXACT_DOUBLE = 1L << 53;

    /** The precision of every decimal. It is what Debezium's sink gives such a column. */
    public static final int DECIMAL_DIGITS = 38;

    /** MySQL takes a scale of at most 30. */
    private static final Pattern DECIMAL = Pattern.compile("decimal\\s*\\(\\s*([12]?\\d|30)\\s*\\)");

    public Kind(Type type, int scale) {
        this(type, scale, false);
    }

    public static Kind parse(String text) {
        String name = text.strip().toLowerCase(Locale.ROOT);
        Matcher decimal = DECIMAL.matcher(name);
        if (decimal.matches()) {
            return new Kind(Type.DECIMAL, Integer.parseInt(decimal.group(1)));
        }
        return switch (name) {
            case "text" -> TEXT;
            case "boolean" -> BOOLEAN;
            case "number" -> NUMBER;
            case "json" -> JSON;
            case "map" -> MAP;
            case "bigint", "int64" -> BIGINT;
            case "date" -> new Kind(Type.DATE, 0);
            case "timestamp" -> TIMESTAMP;
            default ->
                throw new InputException(Json.quote(text) + " is not a type. Use text, boolean, number, int64,"
                        + " decimal(scale) with a scale from 0 to 30, date, timestamp, json, map or object.");
        };
    }

    public static boolean isExactAsDouble(long whole) {
        return -MAX_EXACT_DOUBLE <= whole && whole <= MAX_EXACT_DOUBLE;
    }

    /** What stands behind the name of a sibling column. */
    public String suffix() {
        return "__" + name();
    }

    @Override
    public String toString() {
        return type == Type.DECIMAL ? "decimal(" + scale + ")" : name();
    }

    private String name() {
        return isMap ? "map" : type.name().toLowerCase(Locale.ROOT);
    }
}
