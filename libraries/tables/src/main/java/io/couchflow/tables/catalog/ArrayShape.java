// SPDX-License-Identifier: Apache-2.0
package io.couchflow.tables.catalog;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The sorts of value that one array's elements have at a place, and below it. */
@SuppressWarnings("EnumOrdinal") // the numbers are never stored
public final class ArrayShape {
    /** As fine as the choice of a column needs. */
    public enum Sort {
        TEXT,
        BOOLEAN,
        SMALL_INTEGER,
        LARGE_INTEGER,
        FRACTION,
        JSON;

        public int bit() {
            return 1 << ordinal();
        }

        Kind kind() {
            return switch (this) {
                case TEXT -> Kind.TEXT;
                case BOOLEAN -> Kind.BOOLEAN;
                case SMALL_INTEGER, FRACTION -> Kind.NUMBER;
                case LARGE_INTEGER -> Kind.BIGINT;
                case JSON -> Kind.JSON;
            };
        }

        /** The bits of the sorts that a column of this kind takes. */
        public static int takenBy(Kind kind) {
            int own = Arrays.stream(values())
                    .filter(sort -> sort.kind().equals(kind))
                    .mapToInt(Sort::bit)
                    .sum();
            return kind.equals(Kind.BIGINT) ? own | SMALL_INTEGER.bit() : own;
        }
    }

    private int bits;
    /** One octal digit for each sort, the latest last. A list would cost an allocation for each field. */
    private int order;

    private @Nullable Map<String, ArrayShape> fields;

    public void add(Sort sort) {
        if ((bits & sort.bit()) == 0) {
            bits |= sort.bit();
            order = order * 8 + sort.ordinal() + 1;
        }
    }

    public ArrayShape field(String key) {
        if (fields == null) {
            fields = new LinkedHashMap<>();
        }
        return fields.computeIfAbsent(key, unused -> new ArrayShape());
    }

    int bits() {
        return bits;
    }

    /** In the order in which they were first seen. */
    List<Sort> sorts() {
        List<Sort> sorts = new ArrayList<>();
        for (int rest = order; rest > 0; rest /= 8) {
            sorts.add(0, Sort.values()[rest % 8 - 1]);
        }
        return sorts;
    }

    Map<String, ArrayShape> fields() {
        return fields == null ? Map.of() : fields;
    }
}
