// SPDX-License-Identifier: Apache-2.0
package io.couchflow.couchbase.sink;

import io.couchflow.metrics.MetricGroup;
import io.couchflow.sink.DocumentSinkTask;
import io.couchflow.sink.StartedSinkTask;
import java.util.Map;

/** Writes the records of its partitions to Couchbase. */
public final class CouchbaseSinkTask extends DocumentSinkTask {
    @Override
    protected StartedSinkTask<?> connect(Map<String, String> properties) {
        CouchbaseSinkSettings settings = new CouchbaseSinkSettings(properties);
        refuse(new CouchbaseSinkValidator(settings).offline());
        return new StartedSinkTask<>(
                settings,
                context,
                MetricGroup.COUCHBASE_SINK,
                new CouchbaseRecordReader(settings),
                metrics -> new CouchbaseWriter(settings, metrics));
    }
}
