// SPDX-License-Identifier: Apache-2.0
package io.couchflow.javascript;

import com.sun.management.ThreadMXBean;
import java.lang.management.ManagementFactory;
import java.lang.management.MemoryPoolMXBean;
import java.lang.management.MemoryType;
import java.lang.management.MemoryUsage;
import java.util.List;

/**
 * Tells when the heap has grown to be nearly full. GraalJS has no memory limit on a stock JVM, and an OutOfMemoryError
 * could strike any of a worker's threads. It only reads the JVM's figures: a forced collection would pause every task.
 */
public final class Heap {
    public static final String NEARLY_FULL_MESSAGE =
            "Java's heap was nearly full. If the script does not pile up data, raise -Xmx";

    /** A script that has allocated fewer bytes is not what filled the heap. */
    public static final long SUSPECT_BYTES = Runtime.getRuntime().maxMemory() / 10;

    private static final double NEARLY_FULL = 0.8;

    /** Only the pool of long-lived objects supports a threshold. The others are full of garbage in normal use. */
    private static final List<MemoryPoolMXBean> OLD_GENERATION = ManagementFactory.getMemoryPoolMXBeans().stream()
            .filter(pool -> pool.getType() == MemoryType.HEAP && pool.isUsageThresholdSupported())
            .toList();

    private static final ThreadMXBean THREADS = ManagementFactory.getPlatformMXBean(ThreadMXBean.class);

    private long lowest = Long.MAX_VALUE;

    Heap() {}

    /** All the bytes that a thread has ever allocated. */
    static long allocatedBy(long threadId) {
        return THREADS.getThreadAllocatedBytes(threadId);
    }

    /** Forgets the readings so far. */
    void reset() {
        lowest = Long.MAX_VALUE;
    }

    /** Takes a reading. A heap that was as full at every earlier one holds garbage, or someone else's data. */
    boolean hasFilledUp() {
        long used = 0;
        long max = 0;
        for (MemoryPoolMXBean pool : OLD_GENERATION) {
            MemoryUsage usage = pool.getUsage();
            used += isCollectedOnlyWhenFull(usage)
                    ? Math.min(usage.getUsed(), pool.getCollectionUsage().getUsed())
                    : usage.getUsed();
            max = Math.max(max, usage.getMax());
        }
        lowest = Math.min(lowest, used);
        boolean filled = used > NEARLY_FULL * max && used - lowest >= SUSPECT_BYTES / 4;
        lowest = filled ? used : lowest;
        return filled;
    }

    /**
     * The serial and parallel collectors let garbage fill an old generation that is a fixed part of the heap, so there
     * the last collection's figure counts. G1 and ZGC collect early, and may report none until the whole heap is full.
     */
    private static boolean isCollectedOnlyWhenFull(MemoryUsage usage) {
        return usage.getMax() < Runtime.getRuntime().maxMemory();
    }
}
