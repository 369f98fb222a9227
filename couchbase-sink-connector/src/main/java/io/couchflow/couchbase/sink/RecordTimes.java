// SPDX-License-Identifier: Apache-2.0
package io.couchflow.couchbase.sink;

import java.math.BigDecimal;
import java.time.DateTimeException;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.time.format.ResolverStyle;
import java.time.temporal.TemporalAccessor;
import java.util.Locale;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Reads the times in records. No message repeats the text, which is a piece of a document. */
final class RecordTimes {
    private static final Pattern NUMBER = Pattern.compile("[+-]?\\d{1,40}(\\.\\d{1,40})?([eE][+-]?\\d{1,3})?");
    /** Thirty thousand years. Times beyond it on either side all come to the same, and cannot overflow. */
    private static final BigDecimal FAR_SECONDS = BigDecimal.TEN.pow(12);

    private static final DateTimeFormatter ISO = new DateTimeFormatterBuilder()
            .parseCaseInsensitive()
            .append(DateTimeFormatter.ISO_LOCAL_DATE)
            .optionalStart()
            .appendLiteral('T')
            .append(DateTimeFormatter.ISO_LOCAL_TIME)
            .appendPattern("[XXX][XX][X]['['VV']']")
            .toFormatter(Locale.ROOT)
            .withResolverStyle(ResolverStyle.STRICT);

    private RecordTimes() {}

    static boolean isNumber(String text) {
        return NUMBER.matcher(text).matches();
    }

    static Duration amount(String number, TimeUnit unit) {
        BigDecimal seconds = new BigDecimal(number)
                .multiply(BigDecimal.valueOf(unit.toNanos(1), 9))
                .min(FAR_SECONDS)
                .max(FAR_SECONDS.negate());
        return Duration.ofSeconds(
                seconds.longValue(),
                seconds.remainder(BigDecimal.ONE).movePointRight(9).longValue());
    }

    /** A number of the unit since 1970, or ISO-8601. Without a unit, only the latter. */
    static Instant instant(String text, @Nullable TimeUnit unit) {
        Instant time = unit != null && isNumber(text) ? Instant.EPOCH.plus(amount(text, unit)) : iso(text);
        if (time == null) {
            throw new IllegalArgumentException(
                    unit == null
                            ? "It is not a time such as 2030-01-01T00:00:00Z, and " + ExpiryRule.ORIGIN_UNIT
                                    + " is iso-8601."
                            : "It is neither a number nor an ISO-8601 time.");
        }
        return Math.abs(time.getEpochSecond()) > FAR_SECONDS.longValue()
                ? Instant.ofEpochSecond(Long.signum(time.getEpochSecond()) * FAR_SECONDS.longValue())
                : time;
    }

    /** A time without an offset is in UTC. Null if the text is not ISO-8601. */
    static @Nullable Instant iso(String text) {
        try {
            TemporalAccessor time =
                    ISO.parseBest(text.replace(' ', 'T'), ZonedDateTime::from, LocalDateTime::from, LocalDate::from);
            if (time instanceof LocalDate date) {
                return date.atStartOfDay().toInstant(ZoneOffset.UTC);
            }
            return time instanceof LocalDateTime local ? local.toInstant(ZoneOffset.UTC) : Instant.from(time);
        } catch (DateTimeException e) {
            return null;
        }
    }
}
