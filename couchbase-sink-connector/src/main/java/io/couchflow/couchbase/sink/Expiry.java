// SPDX-License-Identifier: Apache-2.0
package io.couchflow.couchbase.sink;

import io.couchflow.sink.BadRecordException;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;

/** When a document expires. Couchbase reads 0 as "never", so no time here is ever worked down to a bare number. */
sealed interface Expiry {
    /** Couchbase's last second, in 2106. */
    Instant LATEST = Instant.ofEpochSecond(0xFFFFFFFFL);

    record Never() implements Expiry {}

    /** Whatever the stored document has. */
    record Keep() implements Expiry {}

    /** Counted from the write. */
    record After(Duration ttl) implements Expiry {}

    record At(Instant time) implements Expiry {}

    static Expiry at(Instant time) {
        if (time.getEpochSecond() > LATEST.getEpochSecond()) {
            throw new BadRecordException("The document would expire after " + LATEST
                    + ", Couchbase's last second. Check its time to live and " + ExpiryRule.ORIGIN_UNIT + ".");
        }
        return new At(time.truncatedTo(ChronoUnit.SECONDS));
    }

    /** The same expiry for a write that is sent now. What is left of {@link After} is whole seconds, at least one. */
    default Expiry asOf(Instant now) {
        if (!(this instanceof After after)) {
            return this;
        }
        Duration ttl = after.ttl();
        if (ttl.isNegative() || ttl.isZero()) {
            return new At(now);
        }
        // The protocol reads a number of seconds beyond 30 days as a date.
        return ttl.compareTo(Duration.ofDays(29)) > 0
                ? at(now.plus(ttl))
                : new After(ttl.plusNanos(999_999_999).truncatedTo(ChronoUnit.SECONDS));
    }

    default boolean isOver(Instant now) {
        return this instanceof At at && !at.time().isAfter(now);
    }
}
