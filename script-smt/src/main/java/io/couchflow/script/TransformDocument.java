// SPDX-License-Identifier: Apache-2.0
package io.couchflow.script;

import static java.util.Objects.requireNonNull;

import io.couchflow.errors.InputException;
import io.couchflow.javascript.Contexts;
import io.couchflow.plugin.RecordHeaders;
import io.couchflow.plugin.Release;
import io.couchflow.script.graal.OriginalDocument;
import io.couchflow.script.graal.ScriptSource;
import io.couchflow.settings.Durations;
import io.couchflow.values.ConnectJson;
import io.couchflow.values.ConnectKeys;
import io.couchflow.values.ConnectRecords;
import java.time.Duration;
import java.util.Map;
import org.apache.kafka.common.config.AbstractConfig;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.common.config.ConfigDef.Importance;
import org.apache.kafka.common.config.ConfigException;
import org.apache.kafka.connect.components.Versioned;
import org.apache.kafka.connect.connector.ConnectRecord;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.errors.DataException;
import org.apache.kafka.connect.transforms.Transformation;
import org.graalvm.polyglot.Context;
import org.graalvm.polyglot.PolyglotException;
import org.jspecify.annotations.Nullable;

/** Runs a JavaScript function on each document. Bytes stay bytes and text stays text; anything else becomes a Map. */
public final class TransformDocument<R extends ConnectRecord<R>> implements Transformation<R>, Versioned {
    private static final String SCRIPT = "script";
    private static final String TIME_LIMIT = "script.time.limit";

    private @Nullable Script script;

    @Override
    public ConfigDef config() {
        return new ConfigDef()
                .define(
                        SCRIPT,
                        ConfigDef.Type.STRING,
                        ConfigDef.NO_DEFAULT_VALUE,
                        ConfigDef.LambdaValidator.with(TransformDocument::checkSyntax, () -> "JavaScript"),
                        Importance.HIGH,
                        "JavaScript: a function from document to document, or a CommonJS module that exports one."
                                + " A result of `null` removes the document.")
                .define(
                        TIME_LIMIT,
                        ConfigDef.Type.STRING,
                        Script.DEFAULT_TIME_LIMIT.toSeconds() + "s",
                        Durations.validator(),
                        Importance.LOW,
                        "How long the script may take to load, and to run on one document.");
    }

    /** Runs nothing, since a worker validates on threads that all connectors share. */
    private static void checkSyntax(String name, @Nullable Object value) {
        if (!(value instanceof String text) || text.isBlank()) {
            throw new ConfigException(name + " must hold a JavaScript function, such as doc => doc.");
        }
        ScriptSource code = new ScriptSource(text, name);
        try (Context context = Contexts.isolated().build()) {
            code.parse(context);
        } catch (PolyglotException e) {
            throw new ConfigException(ScriptErrors.explain(code, null, e, null).getMessage());
        }
    }

    @Override
    public String version() {
        return Release.VERSION;
    }

    @Override
    public synchronized void configure(Map<String, ?> properties) {
        close();
        Duration timeLimit = Durations.parse(new AbstractConfig(config(), properties, false).getString(TIME_LIMIT));
        try {
            // The parsed value is trimmed, which would shift the lines that errors name.
            script = new Script(String.valueOf(properties.get(SCRIPT)), SCRIPT, timeLimit);
        } catch (InputException e) {
            throw new ConfigException(e.getMessage());
        }
    }

    @Override
    public synchronized R apply(R record) {
        if (record.value() == null
                || record.headers().lastWithName(RecordHeaders.DELETED) != null
                || record.headers().lastWithName(RecordHeaders.HEARTBEAT) != null
                || RecordHeaders.HEARTBEAT_TOPIC.equals(record.topic())) {
            return record;
        }
        String id = ConnectKeys.text(record.key());
        try {
            byte[] json = ConnectJson.EXACT.of(record.valueSchema(), record.value(), id);
            byte[] result = requireNonNull(script).apply(id, json);
            return result == null ? tombstone(record, json) : ConnectRecords.withDocument(record, result);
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
                keyed ? record.key() : new OriginalDocument(null, json).id(),
                null,
                null,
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
