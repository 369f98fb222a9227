// SPDX-License-Identifier: Apache-2.0
package io.couchflow.tables.flatten;

import static com.google.common.base.Preconditions.checkArgument;
import static java.util.Objects.requireNonNullElse;

import io.couchflow.errors.InputException;
import io.couchflow.json.Json;
import java.time.DateTimeException;
import java.time.LocalDate;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.time.format.ResolverStyle;
import java.time.temporal.ChronoField;
import java.time.temporal.TemporalAccessor;
import java.time.temporal.TemporalQueries;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** How a date or time is written, in the letters of {@link DateTimeFormatter}. Without an offset it is in UTC. */
public final class TimePattern {
    private static final OffsetDateTime SAMPLE = OffsetDateTime.parse("2024-12-31T23:45:56.789Z");

    private final String text;
    private final DateTimeFormatter format;

    /** Refuses a pattern that loses the day or the hour, as yyyy-mm-dd, YYYY-MM-DD and hh without AM and PM do. */
    TimePattern(String text) {
        this.text = text;
        try {
            this.format = new DateTimeFormatterBuilder()
                    .parseCaseInsensitive()
                    .appendPattern(text)
                    .parseDefaulting(ChronoField.ERA, 1)
                    .toFormatter(Locale.ENGLISH)
                    .withResolverStyle(ResolverStyle.STRICT);
            TemporalAccessor read = format.parse(format.format(SAMPLE.toZonedDateTime()));
            boolean losesTime = read.query(TemporalQueries.localTime()) == null
                    && !format.format(SAMPLE.toZonedDateTime())
                            .equals(format.format(SAMPLE.toZonedDateTime().with(LocalTime.MIN)));
            // A year of two digits would put every birth in this century.
            boolean losesCentury = !format.format(SAMPLE.toZonedDateTime()).contains("2024");
            checkArgument(LocalDate.from(read).equals(SAMPLE.toLocalDate()) && !losesTime && !losesCentury);
        } catch (IllegalArgumentException | DateTimeException | ClassCastException | IndexOutOfBoundsException e) {
            // The JDK throws the last two for a padded number that another follows, and for a week's year of 20 digits.
            throw new InputException(Json.quote(text) + " is neither a unit (seconds, milliseconds, microseconds or"
                    + " nanoseconds) nor a pattern with yyyy, MM and dd, such as dd/MM/yyyy HH:mm:ss.");
        }
    }

    /** Null for text of another form. */
    @Nullable
    OffsetDateTime parse(String written) {
        try {
            TemporalAccessor read = format.parse(written);
            return ZonedDateTime.ofLocal(
                            LocalDate.from(read)
                                    .atTime(requireNonNullElse(read.query(TemporalQueries.localTime()), LocalTime.MIN)),
                            requireNonNullElse(read.query(TemporalQueries.zone()), ZoneOffset.UTC),
                            read.query(TemporalQueries.offset()))
                    .toOffsetDateTime();
        } catch (DateTimeException misfit) {
            return null;
        }
    }

    @Override
    public String toString() {
        return text;
    }
}
