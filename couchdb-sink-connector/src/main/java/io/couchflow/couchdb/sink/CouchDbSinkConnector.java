// SPDX-License-Identifier: Apache-2.0
package io.couchflow.couchdb.sink;

import io.couchflow.sink.DocumentSinkConnector;
import java.util.Map;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.connect.connector.Task;

/** Keeps each key's document in CouchDB or Cloudant equal to its last record. */
public final class CouchDbSinkConnector extends DocumentSinkConnector {
    @Override
    public ConfigDef config() {
        return CouchDbSinkSettings.definition();
    }

    @Override
    public Class<? extends Task> taskClass() {
        return CouchDbSinkTask.class;
    }

    @Override
    protected Map<String, String> problems(Map<String, String> connectorConfig) {
        return new CouchDbSinkValidator(new CouchDbSinkSettings(connectorConfig)).online();
    }
}
