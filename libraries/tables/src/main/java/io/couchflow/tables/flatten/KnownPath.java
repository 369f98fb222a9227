// SPDX-License-Identifier: Apache-2.0
package io.couchflow.tables.flatten;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.couchflow.tables.catalog.ArrayShape;
import io.couchflow.tables.catalog.ArrayView;
import io.couchflow.tables.catalog.Column;
import io.couchflow.tables.catalog.Table;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A place in a table's documents, as {@link QuickReader} needs it: found by a key's bytes, with its columns by sort. */
@SuppressWarnings("EnumOrdinal") // the numbers are never stored
final class KnownPath {
    /** Stays below {@code Element#MAX_KEYS}, past which an array's objects count differently. */
    static final int MAX_DEPTH = 15;

    /** A place that the catalog does not know. It can only hold nothing. */
    static final KnownPath UNKNOWN = new KnownPath(0);

    /** A place within an array in an array, which no view takes apart. */
    static final KnownPath ANYTHING = new KnownPath(~0);

    /** For each sort of value the first column that takes it. Elements of arrays have none. */
    final @Nullable Column[] columns = new Column[ArrayShape.Sort.values().length];

    /** The bits of the sorts that an array's view has a column for. */
    final int sorts;

    /** Null unless the arrays at this place have a view. */
    @Nullable
    KnownPath elements;

    /** The last document that had this path. */
    long seenIn;

    private byte[] key = {};
    private long head;
    private long tail;
    private @Nullable KnownPath[] slots = new KnownPath[1];

    KnownPath(int sorts) {
        this.sorts = sorts;
    }

    /** The top of a table's documents. The keys that {@link Document} treats apart lead to the given places, or nowhere. */
    static KnownPath of(Table table, Map<String, KnownPath> own) {
        Map<String, KnownPath> fields = fields(table, table.root(), 0);
        fields.remove("_deleted");
        fields.putAll(own);
        return new KnownPath(0).with(fields);
    }

    private static Map<String, KnownPath> fields(Table table, Table.Node node, int depth) {
        Map<String, KnownPath> fields = new HashMap<>();
        if (depth < MAX_DEPTH) {
            node.children.forEach((key, child) -> fields.put(key, of(table, child, depth + 1)));
        }
        return fields;
    }

    private static KnownPath of(Table table, Table.Node node, int depth) {
        KnownPath path = new KnownPath(0);
        for (ArrayShape.Sort sort : ArrayShape.Sort.values()) {
            path.columns[sort.ordinal()] = node.columns.stream()
                    .filter(column -> (ArrayShape.Sort.takenBy(column.kind()) & sort.bit()) != 0)
                    .findFirst()
                    .orElse(null);
        }
        Column json = path.columns[ArrayShape.Sort.JSON.ordinal()];
        ArrayView view = json == null ? null : table.arrayView(json);
        path.elements = view == null ? null : of(view.root());
        return path.with(fields(table, node, depth));
    }

    private static KnownPath of(ArrayView.Node node) {
        Map<String, KnownPath> fields = new HashMap<>();
        node.children.forEach((key, child) -> fields.put(key, of(child)));
        return new KnownPath(node.sorts).with(fields);
    }

    /** A key that JSON must escape is never looked up. One with half a surrogate pair would be found as another. */
    private KnownPath with(Map<String, KnownPath> fields) {
        slots = new KnownPath[Integer.highestOneBit(fields.size() * 4 + 1)];
        fields.forEach((name, field) -> {
            if (UTF_8.newEncoder().canEncode(name)) {
                field.key = name.getBytes(UTF_8);
                field.head = head(field.key, 0, field.key.length);
                field.tail = tail(field.key, 0, field.key.length);
                int slot = hash(field.head, field.tail);
                while (slots[slot & (slots.length - 1)] != null) {
                    slot++;
                }
                slots[slot & (slots.length - 1)] = field;
            }
        });
        return this;
    }

    /** The place under the key that lies between two offsets, or null. */
    @Nullable
    KnownPath field(byte[] json, int from, int to) {
        long first = head(json, from, to);
        long last = tail(json, from, to);
        for (int slot = hash(first, last); ; slot++) {
            KnownPath field = slots[slot & (slots.length - 1)];
            if (field == null || (field.head == first && field.tail == last && field.hasKey(json, from, to))) {
                return field;
            }
        }
    }

    /** Its head and tail are known to match, and are all of a usual key. */
    private boolean hasKey(byte[] json, int from, int to) {
        return key.length == to - from
                && (key.length <= 2 * Long.BYTES || Arrays.equals(key, 0, key.length, json, from, to));
    }

    /** A key's first eight bytes. */
    private static long head(byte[] bytes, int from, int to) {
        long word = PlainJson.word(bytes, from);
        return to - from < Long.BYTES ? word & ~(-1L << (8 * (to - from))) : word;
    }

    /** A longer key's last eight bytes. */
    private static long tail(byte[] bytes, int from, int to) {
        return to - from > Long.BYTES ? PlainJson.word(bytes, to - Long.BYTES) : 0;
    }

    private static int hash(long head, long tail) {
        long mixed = head + tail * 31;
        return (int) (((mixed ^ (mixed >>> 32)) * 0x9E3779B97F4A7C15L) >>> 40);
    }
}
