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

    /** While a {@link ChannelSweep} is due, its token in the unfiltered feed. */
    static final Mark<String> SWEEP_SEQ = Mark.text("sweep");

    private GatewayMarks() {}

    private static Mark<List<String>> channels(String name) {
        return Mark.text(name)
                .as(
                        Splitter.on(',').omitEmptyStrings()::splitToList,
                        all -> all.isEmpty() ? null : String.join(",", all));
    }
}
