// SPDX-License-Identifier: Apache-2.0
package io.couchflow.couchbase.source;

import java.util.BitSet;
import java.util.NavigableMap;
import java.util.TreeMap;

/** The sequences that a rescan need not send again, at one bit each. To forget one costs only a duplicate. */
final class SentSequences {
    private static final int BLOCK_BITS = 4096;
    /** About 10 MB, for 67 million sequences in a row. */
    private static final int MAX_BLOCKS = 16_384;

    private final NavigableMap<Long, BitSet> blocks = new TreeMap<>();

    void add(long seq) {
        blocks.computeIfAbsent(seq / BLOCK_BITS, block -> new BitSet(BLOCK_BITS))
                .set((int) (seq % BLOCK_BITS));
        if (blocks.size() > MAX_BLOCKS) {
            blocks.pollFirstEntry();
        }
    }

    boolean contains(long seq) {
        BitSet block = blocks.get(seq / BLOCK_BITS);
        return block != null && block.get((int) (seq % BLOCK_BITS));
    }

    void forgetBelow(long seq) {
        blocks.headMap(seq / BLOCK_BITS).clear();
    }
}
