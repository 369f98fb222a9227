// SPDX-License-Identifier: Apache-2.0
package io.couchflow.values;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.couchflow.json.JsonMaps;
import java.nio.ByteBuffer;
import org.apache.kafka.connect.connector.ConnectRecord;
import org.apache.kafka.connect.data.Schema;

/** Changes the document of a record, in the form that its converter expects. */
public final class ConnectRecords {
    private ConnectRecords() {}

    /** Bytes stay bytes and text stays text; anything else becomes a Map. */
    public static <R extends ConnectRecord<R>> R withDocument(R record, byte[] json) {
        Schema schema = record.valueSchema();
        Object value;
        if (record.value() instanceof byte[] || record.value() instanceof ByteBuffer) {
            value = json;
        } else if (record.value() instanceof String) {
            value = new String(json, UTF_8);
        } else {
            schema = null;
            value = JsonMaps.of(ConnectKeys.text(record.key()), json);
        }
        return record.newRecord(
                record.topic(),
                record.kafkaPartition(),
                record.keySchema(),
                record.key(),
                schema,
                value,
                record.timestamp());
    }
}
