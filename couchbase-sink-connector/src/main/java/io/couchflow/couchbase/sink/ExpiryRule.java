// SPDX-License-Identifier: Apache-2.0
package io.couchflow.couchbase.sink;

import io.couchflow.json.FieldPath;
import io.couchflow.settings.Durations;
import io.couchflow.settings.Validators;
import io.couchflow.sink.BadRecordException;
import io.couchflow.sink.EnumSettings;
import io.couchflow.sink.RecordValues;
import java.math.BigDecimal;
import java.time.Instant;
import java.util.Locale;
import java.util.concurrent.TimeUnit;
import java.util.function.BiConsumer;
import java.util.regex.Pattern;
import org.apache.kafka.common.config.AbstractConfig;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.common.config.ConfigDef.Importance;
import org.apache.kafka.connect.sink.SinkRecord;
import org.jspecify.annotations.Nullable;

/** The {@code ttl} settings, and the expiry that they give a record. */
final class ExpiryRule {
    static final String TTL = "ttl";
    static final String HEADER = "ttl.header";
    static final String FIELD = "ttl.field";
    static final String ORIGIN_FIELD = "ttl.origin.field";
    static final String ORIGIN_UNIT = "ttl.origin.unit";
    static final String ORIGIN_TIMESTAMP = "ttl.origin.timestamp";

    /** As seconds to live this is 31 years, and as seconds since 1970 it lies in 2001. */
    private static final BigDecimal LOOKS_LIKE_A_TIME = BigDecimal.TEN.pow(9);
    /** A placeholder, a JSONPath or a JSON pointer. As a path it would match nothing, and nothing would expire. */
    private static final Pattern OTHER_NOTATION = Pattern.compile("\\$[{.\\[]|/");

    private final Expiry defaults;
    private final String header;
    private final @Nullable FieldPath field;
    private final @Nullable FieldPath originField;
    /** Null where only ISO-8601 is expected. */
    private final @Nullable TimeUnit originUnit;

    private final boolean fromTimestamp;

    ExpiryRule(AbstractConfig config) {
        defaults = parseSetting(config.getString(TTL));
        header = config.getString(HEADER);
        field = path(config.getString(FIELD));
        originField = path(config.getString(ORIGIN_FIELD));
        originUnit = parseUnit(config.getString(ORIGIN_UNIT));
        fromTimestamp = config.getBoolean(ORIGIN_TIMESTAMP);
    }

    static ConfigDef define(ConfigDef def) {
        return def.define(
                        TTL,
                        ConfigDef.Type.STRING,
                        "none",
                        Validators.parsedBy(ExpiryRule::parseSetting),
                        Importance.HIGH,
                        "How long a document lives, such as `2d`; `none`; or `keep` for the expiry that it has.")
                .define(
                        HEADER,
                        ConfigDef.Type.STRING,
                        "",
                        new ConfigDef.NonNullValidator(),
                        Importance.MEDIUM,
                        "A header with a record's own time to live: as `ttl`, or in seconds, or an ISO-8601 time to expire at.")
                .define(
                        FIELD,
                        ConfigDef.Type.STRING,
                        "",
                        Validators.parsedBy(ExpiryRule::path),
                        Importance.MEDIUM,
                        "The path of a field with the same. The header comes first.")
                .define(
                        ORIGIN_FIELD,
                        ConfigDef.Type.STRING,
                        "",
                        Validators.parsedBy(ExpiryRule::path),
                        Importance.MEDIUM,
                        "The path of the time from which a document's life counts, such as `header.time`.")
                .define(
                        ORIGIN_UNIT,
                        ConfigDef.Type.STRING,
                        "milliseconds",
                        Validators.parsedBy(ExpiryRule::parseUnit),
                        Importance.MEDIUM,
                        "The unit of an origin that is a number, from `nanoseconds` to `days`. ISO-8601 is always understood, and `iso-8601` takes nothing else.")
                .define(
                        ORIGIN_TIMESTAMP,
                        ConfigDef.Type.BOOLEAN,
                        false,
                        new ConfigDef.NonNullValidator(),
                        Importance.MEDIUM,
                        "Whether a document's life counts from its record's timestamp.");
    }

    void check(BiConsumer<String, String> problems) {
        boolean mayCount = defaults instanceof Expiry.After || !header.isEmpty() || field != null;
        if (originField != null && fromTimestamp) {
            problems.accept(ORIGIN_FIELD, "Set " + ORIGIN_FIELD + " or " + ORIGIN_TIMESTAMP + ", not both.");
        } else if ((originField != null || fromTimestamp) && !mayCount) {
            problems.accept(TTL, "An origin needs a duration in " + TTL + ", or nothing would ever expire.");
        }
    }

    Expiry of(SinkRecord record, RecordContent content) {
        Expiry expiry = ownOrDefault(record, content);
        if (expiry instanceof Expiry.After after && (originField != null || fromTimestamp)) {
            return Expiry.at(origin(record, content).plus(after.ttl()));
        }
        return expiry;
    }

    private Expiry ownOrDefault(SinkRecord record, RecordContent content) {
        Object inHeader = RecordValues.header(record, header);
        if (inHeader != null) {
            return RecordValues.parse(inHeader, "The header of " + HEADER, ExpiryRule::parseOwn);
        }
        Object inField = field == null ? null : content.fields().apply(field);
        return inField == null ? defaults : RecordValues.parse(inField, "The field of " + FIELD, ExpiryRule::parseOwn);
    }

    private Instant origin(SinkRecord record, RecordContent content) {
        if (originField == null) {
            if (record.timestamp() == null) {
                throw new BadRecordException("The record has no timestamp for " + ORIGIN_TIMESTAMP + ".");
            }
            return Instant.ofEpochMilli(record.timestamp());
        }
        String description = "The origin " + originField + " (" + ORIGIN_FIELD + ")";
        Object origin = content.fields().apply(originField);
        if (origin == null) {
            throw new BadRecordException(description + " is missing.");
        }
        return RecordValues.parse(origin, description, text -> RecordTimes.instant(text, originUnit));
    }

    private static Expiry parseOwn(String text) {
        if (RecordTimes.isNumber(text)) {
            BigDecimal seconds = new BigDecimal(text);
            if (seconds.signum() == 0) {
                throw new IllegalArgumentException("0 could mean never or at once. Give none or 0s.");
            }
            if (seconds.compareTo(LOOKS_LIKE_A_TIME) >= 0) {
                throw new IllegalArgumentException("So large a number could be seconds to live or a time since 1970."
                        + " Give a duration such as 12000d, or an ISO-8601 time.");
            }
            return new Expiry.After(RecordTimes.amount(text, TimeUnit.SECONDS));
        }
        try {
            return parse(text);
        } catch (IllegalArgumentException e) {
            Instant time = RecordTimes.iso(text);
            if (time == null) {
                throw new IllegalArgumentException(
                        "Give seconds, a duration such as 2d, an ISO-8601 time, none or keep.");
            }
            return Expiry.at(time);
        }
    }

    private static Expiry parseSetting(String text) {
        Expiry expiry = text.isEmpty() ? new Expiry.Never() : parse(text);
        if (expiry instanceof Expiry.After after) {
            if (after.ttl().isZero()) {
                throw new IllegalArgumentException("Every document would expire at once. For no expiry, give none.");
            }
            if (Instant.now().plus(after.ttl()).isAfter(Expiry.LATEST)) {
                throw new IllegalArgumentException(
                        "That ends after 2106, Couchbase's last year. For no expiry, give none.");
            }
        }
        return expiry;
    }

    private static Expiry parse(String text) {
        return switch (text.toLowerCase(Locale.ROOT)) {
            case "none" -> new Expiry.Never();
            case "keep" -> new Expiry.Keep();
            default -> new Expiry.After(Durations.parse(text));
        };
    }

    private static @Nullable TimeUnit parseUnit(String text) {
        if (text.equalsIgnoreCase("iso-8601")) {
            return null;
        }
        return text.isEmpty() ? TimeUnit.MILLISECONDS : EnumSettings.parse(TimeUnit.class, text);
    }

    private static @Nullable FieldPath path(String text) {
        if (OTHER_NOTATION.matcher(text).lookingAt()) {
            throw new IllegalArgumentException("Give just the keys with dots between them, such as header.time.");
        }
        return text.isEmpty() ? null : FieldPath.parse(text);
    }
}
