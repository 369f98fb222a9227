// SPDX-License-Identifier: Apache-2.0
package io.couchflow.feed.health;

import io.couchflow.feed.Lag;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What one look at a connector found. It judges nothing, and holds no secret.
 *
 * @param type "source", "sink", or "copy" for the command
 * @param state as Connect names it, such as {@code RUNNING}
 * @param problems those that concern all of its parts
 * @param sources the names of the connectors whose topics it reads
 * @param commitDelay how much later than the commit interval a commit may come to be seen
 * @param stallRemedy what to do if changes wait and nothing is committed
 */
public record ConnectorSample(
        String name,
        String type,
        String state,
        List<Status.Task> tasks,
        List<Problem> problems,
        List<Part> parts,
        List<String> sources,
        Duration commitDelay,
        String stallRemedy) {

    /**
     * A database, or a topic's partition.
     *
     * @param committed null if nothing is committed, or if the offset could not be read
     * @param position the number in the committed offset: 0 if there is none yet, and null if it is not known
     * @param lag counted from the committed offset, or null if it was not measured
     */
    public record Part(
            String name,
            @Nullable String committed,
            @Nullable Long position,
            @Nullable Lag lag,
            @Nullable Problem problem) {}
}
