// SPDX-License-Identifier: Apache-2.0
package io.couchflow.cli.schema;

import com.google.common.collect.EnumMultiset;
import com.google.common.collect.Iterables;
import com.google.common.collect.Multiset;
import com.google.common.collect.Range;
import io.couchflow.cli.schema.Suggestions.Suggestion;
import io.couchflow.json.FieldPath;
import io.couchflow.tables.catalog.Kind;
import io.couchflow.tables.flatten.DeclaredType;
import java.time.Instant;
import java.time.LocalDate;
import java.util.Arrays;
import java.util.EnumSet;
import java.util.HashSet;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;

/** Counts how many of one path's values each type would take. */
final class ValueSample {
    /** After so many misfits, a type that is not close to fitting is no longer tried. */
    private static final int TRIAL = 100;
    /** Forms have some words, such as "unknown", among their numbers and dates. */
    private static final double SHARE = 0.9;

    /** A number is taken for a time only in the years 2000 to 2039. */
    private static final Range<Instant> EPOCH_TIMES =
            Range.closedOpen(Instant.parse("2000-01-01T00:00:00Z"), Instant.parse("2040-01-01T00:00:00Z"));

    private static final Pattern NUMBER = Pattern.compile("-?\\d+(\\.\\d+)?");
    /** Digits that name something are not counted with. */
    private static final Pattern CODE =
            Pattern.compile("(^|[^a-zA-Z])(?i:ids?|tel|no)$|[a-z]I[dD]$|(?i:phone|mobile|zip|code)");

    private enum Guess {
        DATE("date", "ISO dates"),
        TIMESTAMP("timestamp", "ISO times or epoch milliseconds"),
        SECONDS("timestamp(seconds)", "epoch seconds"),
        MICROSECONDS("timestamp(microseconds)", "epoch microseconds"),
        SLASHED_DATE("date(yyyy/MM/dd)", "dates"),
        LOCAL_TIME("timestamp(yyyy-MM-dd HH:mm:ss)", "times without an offset, taken as UTC"),
        INT64("int64", "whole numbers"),
        NUMBER("number", "numbers written as text");

        final String name;
        final String reason;

        @SuppressWarnings("ImmutableEnumChecker") // a record of immutable values
        final DeclaredType type;

        Guess(String name, String reason) {
            this.name = name;
            this.reason = reason;
            this.type = DeclaredType.parse(name);
        }

        /** A date takes no time of day here, which it would drop. */
        boolean fits(String text, boolean isNumber) {
            Object value = type.convert(text);
            return value instanceof Instant time
                    ? !isNumber || EPOCH_TIMES.contains(time)
                    : value != null && !(value instanceof LocalDate && text.contains(":"));
        }
    }

    private final Multiset<Guess> misfits = EnumMultiset.create(Guess.class);
    /** A single fraction or leading zero shows that a type is wrong. */
    private final Set<Guess> refuted = EnumSet.noneOf(Guess.class);

    private final Set<Kind> kinds = new HashSet<>();
    private int count;

    void add(Kind kind, String text) {
        if (text.isEmpty()) {
            return;
        }
        count++;
        kinds.add(kind);
        boolean isNumber = NUMBER.matcher(text).matches();
        for (Guess guess : Guess.values()) {
            if (!refuted.contains(guess) && !guess.fits(text, isNumber)) {
                misfits.add(guess);
                boolean forNumbers = guess == Guess.INT64 || guess == Guess.NUMBER;
                if ((isNumber && forNumbers) || misfits.count(guess) > Math.max(TRIAL, count / 2)) {
                    refuted.add(guess);
                }
            }
        }
    }

    Optional<Suggestion> suggestion(FieldPath path) {
        if (count == 0 || CODE.matcher(Iterables.getLast(path.keys())).find()) {
            return Optional.empty();
        }
        return Arrays.stream(Guess.values())
                .filter(guess -> !refuted.contains(guess) && count - misfits.count(guess) >= SHARE * count)
                .findFirst()
                .filter(guess -> !kinds.equals(Set.of(guess.type.kind())))
                .map(guess -> new Suggestion(path, guess.name, guess.reason));
    }
}
