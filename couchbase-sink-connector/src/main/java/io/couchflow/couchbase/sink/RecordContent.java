// SPDX-License-Identifier: Apache-2.0
package io.couchflow.couchbase.sink;

import io.couchflow.json.FieldPath;
import io.couchflow.json.JsonText;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * What a record's value says, in either format.
 *
 * @param key what names the document unless there is a template
 * @param body null to delete
 * @param fields looks up a path, and gives null if there is nothing
 */
record RecordContent(@Nullable Object key, @Nullable Body body, Function<FieldPath, @Nullable JsonText> fields) {
    static RecordContent withoutFields(@Nullable Object key, @Nullable Body body) {
        return new RecordContent(key, body, path -> null);
    }
}
