// SPDX-License-Identifier: Apache-2.0
package io.couchflow.tables.catalog;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** The sorts of value that an array's elements have at a path and below it, or that its view takes. */
@SuppressWarnings("EnumOrdinal") // the numbers are never stored
public final class ArrayShape {
    /** A JSON type, with numbers told apart as far as the choice of a column needs. */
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

        public static Sort of(long whole) {
            return Kind.isExactAsDouble(whole) ? SMALL_INTEGER : LARGE_INTEGER;
        }

        public Kind kind() {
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

    private static final ArrayShape EMPTY = new ArrayShape();

    /** Both are in the order in which they were first seen, which becomes the order of the view's columns. */
    final List<Sort> sorts = new ArrayList<>();

    final Map<String, ArrayShape> fields = new LinkedHashMap<>();
    int bits;

    public boolean has(Sort sort) {
        return (bits & sort.bit()) != 0;
    }

    public void add(Sort sort) {
        if (!has(sort)) {
            bits |= sort.bit();
            sorts.add(sort);
        }
    }

    /** The shape under a key. It must not be added to. */
    public ArrayShape field(String key) {
        return fields.getOrDefault(key, EMPTY);
    }

    public ArrayShape addField(String key) {
        return fields.computeIfAbsent(key, unused -> new ArrayShape());
    }
}
