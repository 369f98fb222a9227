// SPDX-License-Identifier: Apache-2.0
package io.couchflow.script;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.couchflow.errors.InputException;
import io.couchflow.json.JsonMaps;
import io.couchflow.plugin.RecordHeaders;
import io.couchflow.plugin.Release;
import io.couchflow.values.ConnectJson;
import io.couchflow.values.ConnectKeys;
import java.nio.ByteBuffer;
import java.util.Map;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.connect.components.Versioned;
import org.apache.kafka.connect.connector.ConnectRecord;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.errors.DataException;
import org.apache.kafka.connect.transforms.Transformation;
import org.jspecify.annotations.Nullable;

/** Runs a JavaScript function on each document. Bytes stay bytes and text stays text; anything else becomes a Map. */
public final class TransformDocument<R extends ConnectRecord<R>> implements Transformation<R>, Versioned {
    private @Nullable Script script;

    @Override
    public ConfigDef config() {
        return ScriptSettings.definition();
    }

    @Override
    public String version() {
        return Release.VERSION;
    }

    @Override
    public synchronized void configure(Map<String, ?> properties) {
        close();
        script = ScriptSettings.parse(properties).compile();
    }

    @Override
    public synchronized R apply(R record) {
        if (record.value() == null
                || record.headers().lastWithName(RecordHeaders.HEARTBEAT) != null
                || RecordHeaders.HEARTBEAT_TOPIC.equals(record.topic())) {
            return record;
        }
        String id = ConnectKeys.text(record.key());
        try {
            byte[] json = ConnectJson.EXACT.of(record.valueSchema(), record.value(), id);
            byte[] result = requireNonNull(script).apply(id, json);
            return result == null ? tombstone(record, json) : withDocument(record, result);
        } catch (InputException e) {
            throw new DataException(e.getMessage());
        }
    }

    /** Dropping the record would leave an earlier version in the target. Without a key, {@code _id} names the row. */
    private R tombstone(R record, byte[] json) {
        boolean keyed = record.key() != null;
        return record.newRecord(
                record.topic(),
                record.kafkaPartition(),
                keyed ? record.keySchema() : Schema.OPTIONAL_STRING_SCHEMA,
                keyed ? record.key() : Script.read(null, json).id(),
                null,
                null,
                record.timestamp());
    }

    private R withDocument(R record, byte[] json) {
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

    @Override
    public synchronized void close() {
        if (script != null) {
            script.close();
            script = null;
        }
    }
}
