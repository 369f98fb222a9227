// SPDX-License-Identifier: Apache-2.0
package io.couchflow.tables.flatten;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonParseException;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import io.couchflow.errors.InputException;
import io.couchflow.json.FieldPath;
import io.couchflow.json.Json;
import io.couchflow.tables.catalog.Identifiers;
import io.couchflow.tables.catalog.Kind;
import java.io.IOException;
import java.math.BigDecimal;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * An item of the {@code columns} setting: {@code path:type:name}, where the type or the name may be left out.
 *
 * @param kind null to let the values decide
 * @param name null for the name that the path gives
 */
public record Declaration(
        FieldPath path, @Nullable Kind kind, @Nullable String name) {
    private static final Pattern PLAIN_DECIMAL = Pattern.compile("-?(0|[1-9]\\d{0,99})(\\.\\d{1,99})?");
    /** JDBC drivers read earlier days by the Julian calendar, and MySQL has no later ones. */
    private static final Instant EARLIEST = Instant.parse("1583-01-01T00:00:00Z");

    private static final Instant LATEST = Instant.parse("9999-12-31T23:59:59.999Z");

    static Declaration parse(String text) {
        List<String> parts = FieldPath.split(text, ':');
        if (parts.size() > 3) {
            throw new InputException(Json.quote(text) + " is not of the form path:type or path:type:name.");
        }
        String type = parts.size() > 1 ? parts.get(1) : "";
        String given = parts.size() > 2 ? parts.get(2) : "";
        String name = given.isEmpty() ? null : ColumnDraft.plain(given);
        if (name != null && name.getBytes(UTF_8).length > Identifiers.MAX_BYTES) {
            throw new InputException("The name " + Json.quote(name) + " is over " + Identifiers.MAX_BYTES + " bytes.");
        }
        return new Declaration(FieldPath.parse(parts.get(0)), type.isEmpty() ? null : Kind.parse(type), name);
    }

    /** The parser's value as the declared kind, or null if that would change it or the kind is one that JSON has. */
    @Nullable
    Object convert(JsonParser parser) throws IOException {
        JsonToken token = parser.currentToken();
        boolean text = token == JsonToken.VALUE_STRING;
        if (kind == null || !(text || token.isNumeric())) {
            return null;
        }
        try {
            return switch (kind.type()) {
                case BIGINT -> text ? null : parser.getDecimalValue().longValueExact();
                case DECIMAL ->
                    text && !PLAIN_DECIMAL.matcher(parser.getText()).matches()
                            ? null
                            : decimal(new BigDecimal(parser.getText()).stripTrailingZeros(), kind.scale());
                case DATE -> text ? date(LocalDate.parse(parser.getText())) : null;
                case TIMESTAMP ->
                    timestamp(
                            text
                                    ? OffsetDateTime.parse(parser.getText()).toInstant()
                                    : Instant.ofEpochMilli(
                                            parser.getDecimalValue().longValueExact()));
                case TEXT, BOOLEAN, NUMBER, JSON -> null;
            };
        } catch (ArithmeticException | DateTimeException | NumberFormatException | JsonParseException misfit) {
            return null;
        }
    }

    private static @Nullable BigDecimal decimal(BigDecimal value, int scale) {
        boolean fits =
                value.scale() <= scale && (long) value.precision() - value.scale() <= Kind.DECIMAL_DIGITS - scale;
        return fits ? value.setScale(scale) : null;
    }

    private static @Nullable LocalDate date(LocalDate day) {
        return timestamp(day.atStartOfDay(ZoneOffset.UTC).toInstant()) == null ? null : day;
    }

    /** Connect's timestamps end at milliseconds. */
    private static @Nullable Instant timestamp(Instant time) {
        boolean fits =
                !time.isBefore(EARLIEST) && !time.isAfter(LATEST) && time.equals(time.truncatedTo(ChronoUnit.MILLIS));
        return fits ? time : null;
    }
}
