// SPDX-License-Identifier: Apache-2.0
package io.couchflow.metrics;

import com.google.common.collect.ImmutableList;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;

/** What a set of metrics describes. Each set is one MBean. */
public enum MetricGroup {
    SOURCE_TASK,
    SOURCE,
    FLATTEN,
    COUCHBASE_SINK,
    COUCHDB_SINK;

    public static final ImmutableList<MetricGroup> SINKS = ImmutableList.of(COUCHBASE_SINK, COUCHDB_SINK);

    /** The MBean's {@code type}. */
    public String type() {
        return name().toLowerCase(Locale.ROOT).replace('_', '-');
    }

    public List<Metric> metrics() {
        return Stream.of(Metric.values())
                .filter(metric -> metric.groups.contains(this))
                .toList();
    }
}
