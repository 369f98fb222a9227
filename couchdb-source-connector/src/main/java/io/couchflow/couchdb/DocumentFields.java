// SPDX-License-Identifier: Apache-2.0
package io.couchflow.couchdb;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonParser;
import io.couchflow.json.Json;
import io.couchflow.json.JsonFields;
import io.couchflow.json.JsonTree;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Reads and replaces a document's top-level fields. The other values keep their bytes. */
final class DocumentFields {
    static final String CONFLICTS = "_conflicts";
    static final String ATTACHMENTS = "_attachments";

    private DocumentFields() {}

    /** Each field's JSON, in the document's order. */
    static Map<String, byte[]> of(byte[] document) {
        Map<String, byte[]> fields = new LinkedHashMap<>();
        try (JsonParser parser = Json.FACTORY.createParser(document)) {
            parser.nextToken();
            JsonFields.each(parser, name -> fields.put(name, Json.slice(parser, document)));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return fields;
    }

    static JsonTree tree(byte[] document, String name) {
        byte[] value = of(document).get(name);
        return value == null ? new JsonTree(null) : JsonTree.parse(value);
    }

    /** Sets a field to some JSON, or removes it if that is null. */
    static byte[] with(byte[] document, String name, byte @Nullable [] value) {
        Map<String, byte[]> fields = of(document);
        fields.compute(name, (unused, old) -> value);
        return Json.write(json -> {
            json.writeStartObject();
            for (Map.Entry<String, byte[]> field : fields.entrySet()) {
                json.writeFieldName(field.getKey());
                json.writeRawValue(new String(field.getValue(), UTF_8));
            }
            json.writeEndObject();
        });
    }
}
