// SPDX-License-Identifier: Apache-2.0
package io.couchflow.couchdb.sink;

import io.couchflow.metrics.MetricGroup;
import io.couchflow.sink.DocumentSinkTask;
import io.couchflow.sink.StartedSinkTask;
import java.util.Map;

/** Writes the records of its partitions to CouchDB. */
public final class CouchDbSinkTask extends DocumentSinkTask {
    @Override
    protected StartedSinkTask<?> connect(Map<String, String> properties) {
        CouchDbSinkSettings settings = new CouchDbSinkSettings(properties);
        refuse(new CouchDbSinkValidator(settings).offline());
        return new StartedSinkTask<>(
                settings,
                context,
                MetricGroup.COUCHDB_SINK,
                new CouchDbRecordReader(settings),
                metrics -> new CouchDbWriter(settings, metrics));
    }
}
