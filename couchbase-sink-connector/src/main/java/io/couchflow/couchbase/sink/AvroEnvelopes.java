// SPDX-License-Identifier: Apache-2.0
package io.couchflow.couchbase.sink;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.couchflow.json.Json;
import io.couchflow.sink.BadRecordException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.avro.Schema;
import org.apache.avro.generic.GenericData;
import org.apache.avro.generic.GenericDatumReader;
import org.apache.avro.generic.GenericEnumSymbol;
import org.apache.avro.generic.GenericFixed;
import org.apache.avro.generic.GenericRecord;
import org.apache.avro.io.BinaryDecoder;
import org.apache.avro.io.DecoderFactory;
import org.jspecify.annotations.Nullable;

/** Decodes plain Avro binary, which carries no schema and no registry's prefix, into Maps. */
final class AvroEnvelopes {
    private static final String GOBBLIN_SCHEMA = """
            {"type": "record", "name": "topLevelRecord", "fields": [
              {"name": "key", "type": "string"},
              {"name": "data", "type": {"type": "record", "name": "data", "fields": [
                {"name": "data", "type": ["bytes", "null"]},
                {"name": "flags", "type": "int"}]}}]}""";

    private final GenericDatumReader<GenericRecord> reader;

    /** An empty text stands for the schema of Gobblin's writer. */
    AvroEnvelopes(String schemaJson) {
        Schema schema;
        try {
            schema = new Schema.Parser().parse(schemaJson.isEmpty() ? GOBBLIN_SCHEMA : schemaJson);
        } catch (RuntimeException e) {
            throw new IllegalArgumentException(
                    "This is not an Avro schema: " + Json.quote(String.valueOf(e.getMessage())), e);
        }
        if (schema.getType() != Schema.Type.RECORD || schema.getField("data") == null) {
            throw new IllegalArgumentException("The schema must be a record with a field named data.");
        }
        // The fast reader would load classes that a schema names.
        reader = new GenericDatumReader<>(schema, schema, new GenericData().setFastReaderEnabled(false));
    }

    Object decode(byte[] bytes) {
        BinaryDecoder decoder = DecoderFactory.get().binaryDecoder(bytes, null);
        try {
            GenericRecord envelope = reader.read(null, decoder);
            if (!decoder.isEnd()) {
                throw new IOException("Bytes are left over.");
            }
            return requireNonNull(plain(envelope));
        } catch (IOException | RuntimeException | StackOverflowError e) {
            // Avro refuses bad bytes with many kinds of exception, and follows a recursive schema without a limit.
            throw new BadRecordException("The envelope is neither a JSON object nor plain Avro binary in the schema of "
                    + CouchbaseTopicSettings.AVRO_SCHEMA
                    + ". Avro from a schema registry needs that registry's converter.");
        }
    }

    private static @Nullable Object plain(@Nullable Object value) throws CharacterCodingException {
        Map<String, @Nullable Object> fields = new LinkedHashMap<>();
        if (value instanceof GenericRecord record) {
            for (Schema.Field field : record.getSchema().getFields()) {
                fields.put(field.name(), plain(record.get(field.pos())));
            }
            return fields;
        }
        if (value instanceof Map<?, ?> map) {
            for (Map.Entry<?, ?> entry : map.entrySet()) {
                fields.put(String.valueOf(plain(entry.getKey())), plain(entry.getValue()));
            }
            return fields;
        }
        if (value instanceof Collection<?> elements) {
            List<@Nullable Object> list = new ArrayList<>();
            for (Object element : elements) {
                list.add(plain(element));
            }
            return list;
        }
        if (value instanceof org.apache.avro.util.Utf8 text) {
            // Strictly, or two keys could become one id.
            return UTF_8.newDecoder()
                    .decode(ByteBuffer.wrap(text.getBytes(), 0, text.getByteLength()))
                    .toString();
        }
        if (value instanceof GenericFixed fixed) {
            return fixed.bytes();
        }
        return value instanceof GenericEnumSymbol<?> symbol ? symbol.toString() : value;
    }
}
