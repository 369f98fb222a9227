// SPDX-License-Identifier: Apache-2.0
package io.couchflow.feed.health;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One look at a cluster or a copy, with its verdicts. Its components are the fields of {@code status --json}. It holds
 * no secret. Times are in milliseconds since 1970.
 *
 * @param problem why the worker could not be asked
 */
public record Status(
        int version,
        long time,
        String worker,
        @Nullable String problem,
        Verdict verdict,
        List<Pipeline> pipelines,
        List<Entry> connectors) {
    static final int VERSION = 1;

    /**
     * Sources and the sinks that read their topics.
     *
     * @param connectors sources first
     * @param currentAsOf the targets hold every change that the sources had at that time
     */
    public record Pipeline(
            List<String> connectors,
            Health health,
            @Nullable Long currentAsOf) {}

    /**
     * A connector.
     *
     * @param state the connector's, or FAILED if a task has failed
     * @param causes of its failures
     * @param behind in changes for a source, and in records for a sink. Null if this look did not measure it.
     * @param atLeast whether there may be more than {@code behind}
     * @param note why {@code behind} is missing or incomplete
     * @param currentAsOf everything that waited at that time has been committed
     */
    public record Entry(
            String name,
            String type,
            String state,
            Verdict verdict,
            List<Task> tasks,
            List<String> causes,
            @Nullable Long behind,
            boolean atLeast,
            @Nullable Measurement lastMeasured,
            @Nullable Double perSecond,
            @Nullable String note,
            @Nullable Long currentAsOf,
            List<Offset> offsets) {}

    public record Task(String state, String worker) {}

    /**
     * A database or a topic's partition.
     *
     * @param position the number in the committed offset: 0 if there is none yet, and null if it is not known
     */
    public record Offset(
            String name,
            Verdict verdict,
            @Nullable String committed,
            @Nullable Long position,
            @Nullable Long behind,
            boolean atLeast,
            @Nullable Measurement lastMeasured,
            @Nullable Long currentAsOf) {}

    /** The latest lag that is known. */
    public record Measurement(long time, long behind, boolean atLeast) {}
}
