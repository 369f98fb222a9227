// SPDX-License-Identifier: Apache-2.0
package io.couchflow.metrics;

import com.google.common.collect.ImmutableList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.apache.kafka.common.MetricName;

/** Every metric. A name that ends in {@code -total} counts up from the start of its task. */
public enum Metric {
    DATABASES(MetricGroup.SOURCE_TASK, "The databases or keyspaces that the task follows."),
    WATCH_CONNECTED(
            MetricGroup.SOURCE_TASK, "1 if the last look for new and changed databases succeeded, otherwise 0."),

    SEQ(
            MetricGroup.SOURCE,
            "The server's token for the position that was last handed to the worker. It is text, so Prometheus lacks it."),
    POSITION(MetricGroup.SOURCE, "The number in that token."),
    CHANGES_PENDING(
            MetricGroup.SOURCE,
            "The changes not yet handed to the worker: those read ahead, and those that the server last said were to come."),
    SECONDS_BEHIND(MetricGroup.SOURCE, "The time since the feed was last known to be drained. 0 while it is."),
    SECONDS_SINCE_CHANGE(
            MetricGroup.SOURCE, "The time since a change was handed to the worker, or else since the task began."),
    SECONDS_SINCE_CONTACT(
            MetricGroup.SOURCE, "The time since the server answered with a page, or else since the task began."),
    CONNECTED(MetricGroup.SOURCE, "1 if the last request succeeded, otherwise 0."),
    MISSING(MetricGroup.SOURCE, "1 while the database is gone and the others go on, otherwise 0."),
    IN_DOUBT(
            MetricGroup.SOURCE,
            "1 while the copy must be reconciled and cannot be read, otherwise 0. The offset names the cure."),
    CHANGES_TOTAL(MetricGroup.SOURCE, "The changes handed to the worker."),
    RECORDS_TOTAL(
            MetricGroup.SOURCE, "The records made of them, with the tombstones of a split and without heartbeats."),
    DELETES_TOTAL(MetricGroup.SOURCE, "The changes that delete a document or take it out of the selection."),
    RETRIES_TOTAL(MetricGroup.SOURCE, "The requests that failed and were to be tried again."),
    REPLAYS_TOTAL(MetricGroup.SOURCE, "The pages in which the server went back over changes that it had sent."),
    QUEUE_BYTES(MetricGroup.SOURCE, "The memory that the pages read ahead take."),

    TABLES(MetricGroup.FLATTEN, "The tables that this transform has made rows for."),
    COLUMNS(MetricGroup.FLATTEN, "The columns of those tables, `id` and `rev` included."),
    ROWS_TOTAL(MetricGroup.FLATTEN, "The rows made, without tombstones."),
    DRIFTED_VALUES_TOTAL(MetricGroup.FLATTEN, "The values that went to a sibling column, such as `price__text`."),
    OVERFLOWED_VALUES_TOTAL(MetricGroup.FLATTEN, "The values that went to `_extra`."),
    NUL_VALUES_TOTAL(MetricGroup.FLATTEN, "The values in which U+0000 was replaced."),

    WRITES_IN_FLIGHT(MetricGroup.SINKS, "The writes that await an answer or their next attempt."),
    BUFFER_BYTES(MetricGroup.SINKS, "The memory that unacknowledged records take."),
    WRITES_TOTAL(MetricGroup.SINKS, "The writes and removals that the server acknowledged."),
    WRITE_SECONDS_TOTAL(
            MetricGroup.SINKS, "The time that those took, retries included. Divided by their count it is the latency."),
    WRITE_RETRIES_TOTAL(
            MetricGroup.SINKS,
            "The attempts that failed and were repeated, apart from those that Couchbase's SDK repeats itself."),
    EXPIRED_RECORDS_TOTAL(
            MetricGroup.COUCHBASE_SINK, "The records whose time to live was over, so that their document was removed."),
    UNCHANGED_RECORDS_TOTAL(MetricGroup.COUCHDB_SINK, "The writes and removals that needed no new revision."),
    FAILED_RECORDS_TOTAL(MetricGroup.SINKS, "The records that could not be read, or that the server refused.");

    final ImmutableList<MetricGroup> groups;

    final String description;

    Metric(MetricGroup group, String description) {
        this(List.of(group), description);
    }

    Metric(List<MetricGroup> groups, String description) {
        this.groups = ImmutableList.copyOf(groups);
        this.description = description;
    }

    /** The MBean's attribute. */
    public String attribute() {
        return name().toLowerCase(Locale.ROOT).replace('_', '-');
    }

    MetricName name(MetricGroup group, Map<String, String> tags) {
        return new MetricName(attribute(), group.type(), description, tags);
    }
}
