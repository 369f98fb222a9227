// SPDX-License-Identifier: Apache-2.0
package io.couchflow.feed;

import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A server, and the databases on it that one task follows. No method has a default, so a wrapper must forward all. */
public interface Source extends AutoCloseable {
    /**
     * The first call returns every database. Later calls wait, and return the databases that are new or may have
     * changed. A feed that holds its own request open needs no such hint.
     *
     * @throws ServerException if the server cannot be read
     */
    Set<String> awaitChanged() throws InterruptedException;

    /** Whether a missing database need not be looked for, because {@link #awaitChanged} will name it if it returns. */
    boolean hasForgotten(String database);

    /** Makes no request yet. The position is null if none is stored. */
    Feed feed(String database, @Nullable Position stored);

    /**
     * Asks the server how much lies beyond a position, or beyond the feed's start if there is none.
     *
     * @throws ServerException if the server cannot be read
     */
    Lag lag(String database, @Nullable Position stored) throws InterruptedException;

    /**
     * Asks the server for the position behind a database's last change.
     *
     * @throws ServerException if the server cannot be read
     */
    Position now(String database) throws InterruptedException;

    /** Makes no request yet. */
    Listing listing(String database);

    /** Cancels the requests that are under way. */
    @Override
    void close();
}
