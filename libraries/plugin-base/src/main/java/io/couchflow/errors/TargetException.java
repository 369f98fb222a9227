// SPDX-License-Identifier: Apache-2.0
package io.couchflow.errors;

/** The target stands in the way. The message is fit to show to users. */
public final class TargetException extends CouchflowException {
    /** What would let the copy go on. */
    public enum Reason {
        /** Waiting: the target is away, full or busy. */
        OUTAGE,
        /** Mending the target, or the way to it. */
        TARGET,
        /** The end of another run on the same database. */
        SECOND_RUN,
        /** A decision: going on would harm what is stored. */
        REFUSED
    }

    private final Reason reason;

    public TargetException(Reason reason, String message) {
        super(message);
        this.reason = reason;
    }

    public static TargetException refused(String message) {
        return new TargetException(Reason.REFUSED, message);
    }

    public static TargetException secondRun(String quotedDatabase, Object destination) {
        return new TargetException(
                Reason.SECOND_RUN, "Another run is copying " + quotedDatabase + " into " + destination + ".");
    }

    public Reason reason() {
        return reason;
    }
}
