// SPDX-License-Identifier: Apache-2.0
package io.couchflow.feed;

import io.couchflow.errors.ServerException;
import org.jspecify.annotations.Nullable;

/** The events of a {@link FeedReader}. They come on the reader's threads. */
public interface ReaderListener {

    /** The source was asked for its new and changed databases. Unless that failed, the new ones are being followed. */
    default void watched(@Nullable ServerException failure) {}

    /** It comes before any other event of that database. */
    default void following(String database, @Nullable Position start) {}

    /** It may be followed again. */
    default void dropped(String database) {}

    /** The page is about to be queued. */
    default void read(ChangePage page) {}

    default void failed(String database, ServerException failure) {}
}
