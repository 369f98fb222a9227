// SPDX-License-Identifier: Apache-2.0
package io.couchflow.couchdb.sink;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Compares and merges the values of a {@link JsonTree}, whose numbers are as CouchDB's: exact integers, and doubles. */
final class FieldTrees {
    private FieldTrees() {}

    /** The order of fields does not count, since a converter's Map has none. */
    static boolean same(@Nullable Object one, @Nullable Object other) {
        if (one instanceof Map<?, ?> fields && other instanceof Map<?, ?> others) {
            for (Map.Entry<?, ?> field : fields.entrySet()) {
                if (!others.containsKey(field.getKey()) || !same(field.getValue(), others.get(field.getKey()))) {
                    return false;
                }
            }
            return fields.size() == others.size();
        }
        if (one instanceof List<?> elements && other instanceof List<?> others && elements.size() == others.size()) {
            for (int i = 0; i < elements.size(); i++) {
                if (!same(elements.get(i), others.get(i))) {
                    return false;
                }
            }
            return true;
        }
        // CouchDB stores -0.0 as 0.0.
        return (one instanceof Double number && other instanceof Double stored)
                ? number.doubleValue() == stored.doubleValue()
                : Objects.equals(one, other);
    }

    /** JSON Merge Patch (RFC 7396): objects are merged, a null removes its field, and anything else replaces it. */
    static Object merge(@Nullable Object stored, Object patch) {
        if (!(patch instanceof Map<?, ?> changes)) {
            return patch;
        }
        Map<Object, @Nullable Object> merged =
                stored instanceof Map<?, ?> fields ? new LinkedHashMap<>(fields) : new LinkedHashMap<>();
        for (Map.Entry<?, ?> change : changes.entrySet()) {
            if (change.getValue() == null) {
                merged.remove(change.getKey());
            } else {
                merged.put(change.getKey(), merge(merged.get(change.getKey()), change.getValue()));
            }
        }
        return merged;
    }
}
