// SPDX-License-Identifier: Apache-2.0
package io.couchflow.errors;

/** A source cannot be read. The message is fit to show to users: it holds no secret and no document. */
public final class ServerException extends CouchflowException {
    /** What the reader does about it. */
    public enum Remedy {
        RETRY,
        /** The database is gone. The others go on, and it is looked for now and then, unless its source forgets it. */
        SET_ASIDE,
        STOP
    }

    private final Remedy remedy;
    private final boolean unreachable;

    public ServerException(Remedy remedy, String message) {
        this(remedy, message, false);
    }

    private ServerException(Remedy remedy, String message, boolean unreachable) {
        super(message);
        this.remedy = remedy;
        this.unreachable = unreachable;
    }

    /** No connection could be made. That is retried, but at a start it is more likely a wrong address. */
    public static ServerException unreachable(String message) {
        return new ServerException(Remedy.RETRY, message, true);
    }

    public static ServerException retriable(String message) {
        return new ServerException(Remedy.RETRY, message);
    }

    public static ServerException fatal(String message) {
        return new ServerException(Remedy.STOP, message);
    }

    public Remedy remedy() {
        return remedy;
    }

    @Override
    public boolean isRetriable() {
        return remedy == Remedy.RETRY;
    }

    public boolean isUnreachable() {
        return unreachable;
    }
}
