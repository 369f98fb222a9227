// SPDX-License-Identifier: Apache-2.0
package io.couchflow.feed.health;

import java.util.Locale;

/** How a copy is doing, from best to worst. */
public enum Health {
    /** Nothing waits, or only what the next commits will take in. */
    UP_TO_DATE,
    /** There is a backlog, and offsets are being committed. */
    CATCHING_UP,
    PAUSED,
    /** It could not be measured, or not for long enough. */
    UNKNOWN,
    /** The copy may differ from its source until it is reloaded. */
    IN_DOUBT,
    /** Changes wait, and nothing is committed. */
    STALLED,
    /** A server does not answer, or a database is gone. */
    UNREACHABLE,
    FAILED;

    /** Whether nobody needs to act. A pause is somebody's decision. */
    public boolean isFine() {
        return compareTo(PAUSED) <= 0;
    }

    /** Such as {@code up to date}. */
    public String label() {
        return name().toLowerCase(Locale.ROOT).replace('_', ' ');
    }
}
