// SPDX-License-Identifier: Apache-2.0
package io.couchflow.feed;

/** A source cannot be read. The message is fit to show to users: it holds no secret and no document. */
public final class SourceException extends RuntimeException {
    /** What the reader does about it. */
    public enum Remedy {
        RETRY,
        /** The database is gone. The others go on, and it is looked for now and then, unless its source forgets it. */
        SET_ASIDE,
        STOP
    }

    private final Remedy remedy;
    private final boolean unreachable;

    public SourceException(Remedy remedy, String message) {
        this(remedy, message, false);
    }

    private SourceException(Remedy remedy, String message, boolean unreachable) {
        super(message);
        this.remedy = remedy;
        this.unreachable = unreachable;
    }

    /** No connection could be made. That is retried, but at a start it is more likely a wrong address. */
    public static SourceException unreachable(String message) {
        return new SourceException(Remedy.RETRY, message, true);
    }

    public static SourceException retriable(String message) {
        return new SourceException(Remedy.RETRY, message);
    }

    public static SourceException fatal(String message) {
        return new SourceException(Remedy.STOP, message);
    }

    public Remedy remedy() {
        return remedy;
    }

    public boolean isRetriable() {
        return remedy == Remedy.RETRY;
    }

    public boolean isUnreachable() {
        return unreachable;
    }
}
