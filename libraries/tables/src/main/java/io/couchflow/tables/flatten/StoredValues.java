// SPDX-License-Identifier: Apache-2.0
package io.couchflow.tables.flatten;

import io.couchflow.tables.catalog.Kind;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import org.jspecify.annotations.Nullable;

/** Reads back the values that a target holds, in the forms that Couchflow and the stock sinks give them. */
public final class StoredValues {
    private StoredValues() {}

    /** The value as a {@link Row} has it. One that is not of its column's kind is returned as text. */
    public static @Nullable Object parse(Kind kind, @Nullable Object stored) {
        if (stored == null) {
            return null;
        }
        String text = stored.toString();
        try {
            return switch (kind.type()) {
                case TEXT, JSON -> text;
                case BOOLEAN -> text.matches("true|false|[01]") ? (Object) text.matches("true|1") : text;
                case NUMBER -> Double.valueOf(text);
                case BIGINT -> Long.valueOf(text);
                case DECIMAL -> new BigDecimal(text).setScale(kind.scale(), RoundingMode.UNNECESSARY);
                case DATE -> LocalDate.ofInstant(instant(text), ZoneOffset.UTC);
                case TIMESTAMP -> instant(text);
            };
        } catch (NumberFormatException | ArithmeticException | DateTimeException other) {
            return text;
        }
    }

    /** Confluent's sink gives SQLite epoch milliseconds. A time without an offset is in UTC. */
    private static Instant instant(String text) {
        if (text.matches("-?\\d+")) {
            return Instant.ofEpochMilli(Long.parseLong(text));
        }
        String iso = text.contains(":") ? text.replace(' ', 'T') : text + "T00:00";
        return OffsetDateTime.parse(iso.matches(".*T.*[Z+-].*") ? iso : iso + "Z")
                .toInstant();
    }
}
