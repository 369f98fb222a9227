// SPDX-License-Identifier: Apache-2.0
package io.couchflow.tables.flatten;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.google.common.base.Enums;
import io.couchflow.tables.catalog.Kind;
import java.io.IOException;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A type as {@code columns} and a metaschema name it, and the values that fit it. A view tests the same in SQL.
 *
 * @param unit what a number counts since 1970, or null if a number is no such time
 * @param pattern how a time may be written besides ISO 8601
 */
public record DeclaredType(
        Kind kind, @Nullable EpochUnit unit, @Nullable TimePattern pattern) {
    /** No longer text is a number or a time. */
    public static final int MAX_CHARS = 100;
    /** A double holds any integer of so many digits. */
    public static final int NUMBER_DIGITS = 15;
    /** Nearer to 0, each database has a notation of its own for a number. */
    public static final String SMALLEST_PLAIN = "1e-13";
    /** JDBC drivers read earlier days by the Julian calendar, and MySQL has no later ones. */
    public static final Instant EARLIEST = Instant.parse("1583-01-01T00:00:00Z");

    public static final Instant LATEST = Instant.parse("9999-12-31T23:59:59.999Z");

    /** A date or timestamp with its unit or pattern. */
    public static final Pattern WITH_FORMAT = Pattern.compile("(?i)(date|timestamp)\\s*\\(([^)]*)\\)");

    private static final Pattern PLAIN_NUMBER = Pattern.compile("-?(0|[1-9]\\d*)(\\.\\d+)?");
    private static final Map<String, Boolean> BOOLEANS = Map.of("true", true, "1", true, "false", false, "0", false);
    private static final int DAY_CHARS = "2024-02-29".length();

    public enum EpochUnit {
        SECONDS(3),
        MILLISECONDS(0),
        MICROSECONDS(-3),
        NANOSECONDS(-6);

        /** The power of ten that makes it milliseconds. */
        public final int exponent;

        EpochUnit(int exponent) {
            this.exponent = exponent;
        }
    }

    public static DeclaredType parse(String text) {
        Matcher formatted = WITH_FORMAT.matcher(text.strip());
        boolean hasFormat = formatted.matches();
        Kind kind = Kind.parse(hasFormat ? formatted.group(1) : text);
        if (!hasFormat) {
            return new DeclaredType(kind, kind.type() == Kind.Type.TIMESTAMP ? EpochUnit.MILLISECONDS : null, null);
        }
        String format = formatted.group(2).strip();
        EpochUnit unit = Enums.getIfPresent(EpochUnit.class, format.toUpperCase(Locale.ROOT))
                .orNull();
        return new DeclaredType(kind, unit, unit == null ? new TimePattern(format) : null);
    }

    /** The parser's value as this type. Null if it does not fit, or is a string that text takes as it is. */
    @Nullable
    Object convert(JsonParser parser) throws IOException {
        JsonToken token = parser.currentToken();
        if (kind.type() == Kind.Type.JSON || (token == JsonToken.VALUE_STRING && kind.type() == Kind.Type.TEXT)) {
            return null;
        }
        if (token.isNumeric() && kind.type() == Kind.Type.NUMBER) {
            // The walker's own rules for numbers apply.
            return null;
        }
        String text = token == JsonToken.VALUE_NUMBER_FLOAT ? plain(parser.getText()) : parser.getText();
        return text == null ? null : convert(text);
    }

    /** A number without its exponent and its last zeros, or null if that is too long or is no text in a view. */
    private @Nullable String plain(String written) {
        try {
            BigDecimal number = new BigDecimal(written).stripTrailingZeros();
            double size = Math.abs(number.doubleValue());
            boolean isText = size == 0 || (size >= Double.parseDouble(SMALLEST_PLAIN) && size <= Kind.MAX_EXACT_DOUBLE);
            return Math.abs((long) number.scale()) < MAX_CHARS && (isText || kind.type() != Kind.Type.TEXT)
                    ? number.toPlainString()
                    : null;
        } catch (NumberFormatException | ArithmeticException exponentPast32Bits) {
            return null;
        }
    }

    /** A string, or the text of a number or boolean, as this type. Null if it does not fit. */
    public @Nullable Object convert(String text) {
        if (text.length() >= MAX_CHARS) {
            return null;
        }
        BigDecimal number = PLAIN_NUMBER.matcher(text).matches() ? new BigDecimal(text) : null;
        try {
            return switch (kind.type()) {
                case TEXT, JSON -> text;
                case BOOLEAN -> BOOLEANS.get(text);
                case NUMBER -> number != null && wholeDigits(number) <= NUMBER_DIGITS ? Double.valueOf(text) : null;
                case BIGINT -> number == null ? null : number.longValueExact();
                case DECIMAL ->
                    number != null && wholeDigits(number) <= Kind.DECIMAL_DIGITS - kind.scale()
                            ? number.setScale(kind.scale(), RoundingMode.UNNECESSARY)
                            : null;
                case DATE, TIMESTAMP -> inRange(time(text, number));
            };
        } catch (ArithmeticException | DateTimeException misfit) {
            return null;
        }
    }

    private static int wholeDigits(BigDecimal number) {
        return number.precision() - number.scale();
    }

    private @Nullable OffsetDateTime time(String text, @Nullable BigDecimal number) {
        if (unit != null && number != null) {
            BigDecimal count = unit == EpochUnit.SECONDS ? number : number.setScale(0, RoundingMode.UNNECESSARY);
            long milliseconds =
                    count.movePointRight(unit.exponent).toBigInteger().longValueExact();
            return Instant.ofEpochMilli(milliseconds).atOffset(ZoneOffset.UTC);
        }
        OffsetDateTime time = pattern == null ? null : pattern.parse(text);
        if (time != null || text.length() < DAY_CHARS || text.charAt(4) != '-') {
            return time;
        }
        return text.length() == DAY_CHARS
                ? LocalDate.parse(text).atStartOfDay().atOffset(ZoneOffset.UTC)
                : OffsetDateTime.parse(text);
    }

    /** A date is the day as it was written. Connect's timestamps end at milliseconds. */
    private @Nullable Object inRange(@Nullable OffsetDateTime time) {
        if (time == null) {
            return null;
        }
        boolean isDate = kind.type() == Kind.Type.DATE;
        Instant instant = (isDate ? time.withOffsetSameLocal(ZoneOffset.UTC) : time)
                .toInstant()
                .truncatedTo(ChronoUnit.MILLIS);
        return instant.isBefore(EARLIEST) || instant.isAfter(LATEST) ? null : isDate ? time.toLocalDate() : instant;
    }
}
