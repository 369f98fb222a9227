// SPDX-License-Identifier: Apache-2.0
package io.couchflow.javascript;

import com.sun.management.ThreadMXBean;
import java.lang.management.ManagementFactory;
import java.lang.management.MemoryPoolMXBean;
import java.lang.management.MemoryType;
import java.lang.management.MemoryUsage;
import java.util.List;

/**
 * GraalJS has no memory limit on a stock JVM. A script is stopped while the heap still has room, because an
 * OutOfMemoryError could strike any of a worker's threads.
 */
public final class Heap {
    public static final String FAULT = "Java's heap was nearly full. If the script does not pile up data, raise -Xmx";

    /** A script that has allocated fewer bytes is not what filled the heap. */
    public static final long MUCH = Runtime.getRuntime().maxMemory() / 10;

    private static final double NEARLY_FULL = 0.8;

    /** Only the pools of long-lived objects support a threshold. The others are full of garbage in normal use. */
    private static final List<MemoryPoolMXBean> TENURED = ManagementFactory.getMemoryPoolMXBeans().stream()
            .filter(pool -> pool.getType() == MemoryType.HEAP && pool.isUsageThresholdSupported())
            .toList();

    private static final ThreadMXBean THREADS = ManagementFactory.getPlatformMXBean(ThreadMXBean.class);

    private Heap() {}

    /** All the bytes that a thread has ever allocated. */
    static long allocatedBy(long threadId) {
        return THREADS.getThreadAllocatedBytes(threadId);
    }

    /** Whether letting go of something frees much of a heap that has just been collected. */
    public static boolean isFreedBy(Runnable release) {
        long before = used();
        release.run();
        System.gc();
        return before - used() >= MUCH;
    }

    private static long used() {
        return Runtime.getRuntime().totalMemory() - Runtime.getRuntime().freeMemory();
    }

    public static boolean isNearlyFull() {
        if (!looksFull()) {
            return false;
        }
        System.gc();
        return looksFull();
    }

    private static boolean looksFull() {
        for (MemoryPoolMXBean pool : TENURED) {
            MemoryUsage usage = pool.getUsage();
            if (usage.getMax() > 0 && usage.getUsed() > NEARLY_FULL * usage.getMax()) {
                return true;
            }
        }
        return false;
    }
}
