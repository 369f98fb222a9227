// SPDX-License-Identifier: Apache-2.0
package io.couchflow.tables.routing;

import io.couchflow.tables.catalog.Table;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** A table, or none, for each of a bounded number of documents. A slot takes 20 bytes, an eighth of a Map's entry. */
public final class TableIndex {
    private static final int FIRST_SLOTS = 1 << 10;

    private final int maxSlots;
    private long[] fingerprints = new long[2 * FIRST_SLOTS];
    private @Nullable Table[] tables = new Table[FIRST_SLOTS];
    private int size;

    /** @param maxSlots a power of two, of which three quarters can be used */
    public TableIndex(int maxSlots) {
        this.maxSlots = maxSlots;
    }

    public boolean has(Fingerprint document) {
        return !isFree(slotOf(document.high(), document.low()));
    }

    @Nullable
    public Table get(Fingerprint document) {
        return tables[slotOf(document.high(), document.low())];
    }

    public boolean isFull() {
        return size == maxSlots / 4 * 3;
    }

    /** A full index takes no further document. */
    public void put(Fingerprint document, @Nullable Table table) {
        if (!has(document)) {
            if (isFull()) {
                return;
            }
            if (size++ == tables.length / 4 * 3) {
                grow();
            }
        }
        store(document.high(), document.low(), table);
    }

    void clear() {
        Arrays.fill(fingerprints, 0);
        Arrays.fill(tables, null);
        size = 0;
    }

    private void grow() {
        long[] oldFingerprints = fingerprints;
        @Nullable Table[] oldTables = tables;
        fingerprints = new long[2 * oldFingerprints.length];
        tables = new Table[2 * oldTables.length];
        for (int slot = 0; slot < oldTables.length; slot++) {
            if (oldFingerprints[2 * slot + 1] != 0) {
                store(oldFingerprints[2 * slot], oldFingerprints[2 * slot + 1], oldTables[slot]);
            }
        }
    }

    private void store(long high, long low, @Nullable Table table) {
        int slot = slotOf(high, low);
        fingerprints[2 * slot] = high;
        fingerprints[2 * slot + 1] = low;
        tables[slot] = table;
    }

    private int slotOf(long high, long low) {
        int slot = (int) high & (tables.length - 1);
        while (!isFree(slot) && (fingerprints[2 * slot] != high || fingerprints[2 * slot + 1] != low)) {
            slot = (slot + 1) & (tables.length - 1);
        }
        return slot;
    }

    private boolean isFree(int slot) {
        return fingerprints[2 * slot + 1] == 0;
    }
}
