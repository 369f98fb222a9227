// SPDX-License-Identifier: Apache-2.0
package io.couchflow.couchbase.source;

import com.google.common.base.Splitter;
import io.couchflow.feed.Mark;
import java.util.List;

/** All that the REST feed stores in a position beside its seq. The query feed stores its {@link Rescan}s. */
final class GatewayMarks {
    /** The Couchbase cluster's UUID. */
    static final Mark<String> CLUSTER = Mark.text("cluster");

    /** The filter that the position was reached with, or {@code *} alone. */
    static final Mark<List<String>> CHANNELS = channels("channels");

    /** The followed channels that had no rows when last checked. A revoked channel looks like an empty one. */
    static final Mark<List<String>> EMPTY_CHANNELS = channels("silent");

    /** During a first load, the head before it. A change of access up to there took nothing from the copy. */
    static final Mark<Long> HEAD_BEFORE_LOAD = Mark.number("began");

    /** A hash of the user's name. Another user may see other documents. */
    static final Mark<String> USER = Mark.text("user");

    /** Release 0.1.0 had found a channel lost, and had yet to remove its documents. */
    static final Mark<String> SWEEP_SEQ = Mark.text("sweep");

    private GatewayMarks() {}

    private static Mark<List<String>> channels(String name) {
        return Mark.text(name)
                .as(
                        Splitter.on(',').omitEmptyStrings()::splitToList,
                        all -> all.isEmpty() ? null : String.join(",", all));
    }
}
