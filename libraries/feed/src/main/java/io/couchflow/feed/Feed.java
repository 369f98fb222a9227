// SPDX-License-Identifier: Apache-2.0
package io.couchflow.feed;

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
}
