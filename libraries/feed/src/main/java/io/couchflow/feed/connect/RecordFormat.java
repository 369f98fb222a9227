// SPDX-License-Identifier: Apache-2.0
package io.couchflow.feed.connect;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.couchflow.json.JsonMaps;
import org.apache.kafka.connect.data.Schema;
import org.jspecify.annotations.Nullable;

/** The form in which a record holds a document, chosen so that the topic ends up with plain JSON. */
enum RecordFormat {
    BYTES(Schema.OPTIONAL_BYTES_SCHEMA),
    TEXT(Schema.OPTIONAL_STRING_SCHEMA),
    MAP(null);

    @SuppressWarnings("ImmutableEnumChecker") // Connect's constants
    final @Nullable Schema schema;

    RecordFormat(@Nullable Schema schema) {
        this.schema = schema;
    }

    Object of(String id, byte[] json) {
        return switch (this) {
            case BYTES -> json;
            case TEXT -> new String(json, UTF_8);
            case MAP -> JsonMaps.of(id, json);
        };
    }
}
