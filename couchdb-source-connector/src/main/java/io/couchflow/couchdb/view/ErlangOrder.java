// SPDX-License-Identifier: Apache-2.0
package io.couchflow.couchdb.view;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.collect.Comparators;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Erlang's order of the terms that stand for JSON: numbers, then the atoms, objects, arrays, and strings by their bytes. */
final class ErlangOrder {
    private ErlangOrder() {}

    static int compare(@Nullable Object one, @Nullable Object other) {
        if (one instanceof Number a && other instanceof Number b) {
            return Double.compare(a.doubleValue(), b.doubleValue());
        }
        if (one instanceof Map<?, ?> a && other instanceof Map<?, ?> b) {
            return compare(members(a), members(b));
        }
        if (one instanceof List<?> a && other instanceof List<?> b) {
            return Comparators.<Object, Object>lexicographical(ErlangOrder::compare)
                    .compare(Arrays.asList(a.toArray()), Arrays.asList(b.toArray()));
        }
        if (one instanceof String a && other instanceof String b) {
            return Arrays.compareUnsigned(a.getBytes(UTF_8), b.getBytes(UTF_8));
        }
        return Integer.compare(rank(one), rank(other));
    }

    private static List<List<Object>> members(Map<?, ?> object) {
        return object.entrySet().stream()
                .map(member -> Arrays.<Object>asList(member.getKey(), member.getValue()))
                .toList();
    }

    /** Atoms sort by name: false, null, true. */
    private static int rank(@Nullable Object value) {
        if (value instanceof Number) {
            return 0;
        }
        if (value instanceof Boolean flag) {
            return flag ? 3 : 1;
        }
        if (value == null) {
            return 2;
        }
        return value instanceof Map ? 4 : value instanceof List ? 5 : 6;
    }
}
