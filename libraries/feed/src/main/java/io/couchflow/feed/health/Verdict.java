// SPDX-License-Identifier: Apache-2.0
package io.couchflow.feed.health;

import com.google.common.base.Strings;
import org.jspecify.annotations.Nullable;

/**
 * How something is doing.
 *
 * @param since when that was first seen, in milliseconds since 1970
 * @param cause null if nothing is wrong, and for a part that shares its connector's problem
 */
public record Verdict(
        Health health,
        long since,
        @Nullable String cause,
        @Nullable String remedy) {

    static Verdict of(Health health, long since) {
        return new Verdict(health, since, null, null);
    }

    static Verdict of(Problem problem, long since) {
        return new Verdict(problem.health(), since, problem.cause(), Strings.emptyToNull(problem.remedy()));
    }

    /** Of equals, this one, unless only the other names its cause. */
    Verdict orWorse(Verdict other) {
        int order = other.health.compareTo(health);
        return order > 0 || (order == 0 && cause == null && other.cause != null) ? other : this;
    }

    /** Keeps the earlier time while the health stays the same. */
    Verdict following(@Nullable Verdict before) {
        return before != null && before.health == health
                ? new Verdict(health, Math.min(since, before.since), cause, remedy)
                : this;
    }
}
