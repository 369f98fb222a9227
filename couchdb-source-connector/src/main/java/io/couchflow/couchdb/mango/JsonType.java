// SPDX-License-Identifier: Apache-2.0
package io.couchflow.couchdb.mango;

import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** In the order of CouchDB's collation. */
enum JsonType {
    NULL,
    BOOLEAN,
    NUMBER,
    STRING,
    ARRAY,
    OBJECT;

    static JsonType of(@Nullable Object value) {
        if (value == null) {
            return NULL;
        } else if (value instanceof String) {
            return STRING;
        } else if (value instanceof Number) {
            return NUMBER;
        } else if (value instanceof Boolean) {
            return BOOLEAN;
        } else if (value instanceof List) {
            return ARRAY;
        } else if (value instanceof Map) {
            return OBJECT;
        }
        throw new IllegalArgumentException(value.getClass() + " is not a JSON value.");
    }
}
