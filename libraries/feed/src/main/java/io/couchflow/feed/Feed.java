// SPDX-License-Identifier: Apache-2.0
package io.couchflow.feed;

import io.couchflow.errors.ServerException;
import io.couchflow.json.Json;
import io.couchflow.retry.RetryPolicy;
import java.util.function.Consumer;

/** One database's changes, page after page. One thread at a time reads it. */
public interface Feed {
    /**
     * The page after the last one returned. After an exception the same page is asked for again.
     *
     * @param limit the most changes to ask the server for
     * @param wait whether to hold the request open for a while if there is nothing new
     * @throws ServerException if the server cannot be read
     */
    ChangePage next(int limit, boolean wait) throws InterruptedException;

    /** Whether the next page is the rest of an answer, which holds a connection open and shows no later change. */
    default boolean isMidAnswer() {
        return false;
    }

    /** Hands over pages until it has caught up, and retries what fails. */
    default void drain(int limit, RetryPolicy retry, Consumer<ChangePage> pages) throws InterruptedException {
        for (boolean caughtUp = false; !caughtUp; ) {
            ChangePage page = retry.call(() -> next(limit, false));
            if (page.to().get(Reconciliation.MARK).orElse(null) == Reconciliation.EVERYTHING) {
                throw ServerException.retriable(
                        Json.quote(page.database()) + " was replaced, or its view changed, while it was being listed.");
            }
            pages.accept(page);
            caughtUp = page.caughtUp();
        }
    }

    /** Whether it can only wait behind other databases' work. If so, it runs the action when its turn comes. */
    default boolean awaitsTurn(Runnable action) {
        return false;
    }
}
