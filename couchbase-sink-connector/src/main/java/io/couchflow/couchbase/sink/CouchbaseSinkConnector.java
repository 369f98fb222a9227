// SPDX-License-Identifier: Apache-2.0
package io.couchflow.couchbase.sink;

import io.couchflow.sink.DocumentSinkConnector;
import java.util.Map;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.connect.connector.Task;

/** Writes records to Couchbase, in order, with their flags and expiry. */
public final class CouchbaseSinkConnector extends DocumentSinkConnector {
    @Override
    public ConfigDef config() {
        return CouchbaseSinkSettings.definition();
    }

    @Override
    public Class<? extends Task> taskClass() {
        return CouchbaseSinkTask.class;
    }

    @Override
    protected Map<String, String> problems(Map<String, String> connectorConfig) {
        return new CouchbaseSinkValidator(new CouchbaseSinkSettings(connectorConfig)).online();
    }
}
