// SPDX-License-Identifier: Apache-2.0
package io.couchflow.feed;

import com.google.common.base.Enums;
import com.google.common.collect.Comparators;
import io.couchflow.errors.ServerException;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * How much of a copy must be checked against its source. A position carries this as a mark until that is done. Each
 * includes the ones before it.
 */
public enum Reconciliation {
    /** The rows of documents that the source no longer knows are removed. The feed goes on meanwhile. */
    GONE,
    /** The documents whose revisions differ are written, too. The feed then goes on from the end of that listing. */
    DIFFERENCES,
    /** Every document is written again. */
    EVERYTHING;

    /** A source asks by putting it on the end of one page, and does not keep it in its own position. */
    public static final Mark<Reconciliation> MARK =
            Mark.text("reconcile").as(Reconciliation::parse, mode -> mode.name().toLowerCase(Locale.ROOT));

    /** A user asked for it, and so accepts a database that was restored or recreated. */
    public static final Mark<Boolean> RELOADING = Mark.flag("reconcile.reloading");

    /** The feed has begun again, and the rows that it has yet to reach may be wrong whatever their revision. */
    public static final Mark<Boolean> REWRITING = Mark.flag("reconcile.rewriting");

    /** Why the copy could not be read when it had to be checked, and the cure. */
    public static final Mark<String> DOUBT = Mark.text("reconcile.doubt");

    private static Reconciliation parse(String text) {
        return Enums.getIfPresent(Reconciliation.class, text.strip().toUpperCase(Locale.ROOT))
                .toJavaUtil()
                .orElseThrow(() -> ServerException.fatal(
                        "An offset's \"reconcile\" is \"gone\", \"differences\" or \"everything\"."));
    }

    /** The one that includes both. */
    public Reconciliation and(@Nullable Reconciliation other) {
        return other == null ? this : Comparators.max(this, other);
    }

    /** Marks a position on a source's behalf. */
    public Position request(Position position) {
        return position.with(MARK, and(position.get(MARK).orElse(null)));
    }

    /** Marks a position on a user's behalf. */
    public Position reload(Position position) {
        return request(position).with(RELOADING, true);
    }

    /** Whether a position has work left that waiting will see done. */
    public static boolean isUnderWay(Position position) {
        return position.has(MARK) && !position.has(DOUBT);
    }

    /** A position as its source made it. */
    public static Position unmarked(Position position) {
        return position.without(MARK).without(RELOADING).without(REWRITING).without(DOUBT);
    }
}
