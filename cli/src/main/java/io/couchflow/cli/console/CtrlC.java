// SPDX-License-Identifier: Apache-2.0
package io.couchflow.cli.console;

import com.google.common.util.concurrent.Uninterruptibles;
import java.time.Duration;
import java.util.concurrent.CountDownLatch;

/** Holds up the JVM's exit after a signal until the run has finished its transaction and closed the target. */
public final class CtrlC implements AutoCloseable {
    private static final Duration GRACE = Duration.ofSeconds(10);

    private final CountDownLatch closed = new CountDownLatch(1);
    private final Thread hook = new Thread(this::hold, "couchflow-stop");
    private volatile boolean pressed;

    public CtrlC() {
        Runtime.getRuntime().addShutdownHook(hook);
    }

    public boolean wasPressed() {
        return pressed;
    }

    private void hold() {
        pressed = true;
        // After the grace, the target rolls back what is unfinished.
        boolean unused = Uninterruptibles.awaitUninterruptibly(closed, GRACE);
    }

    @Override
    public void close() {
        closed.countDown();
        try {
            Runtime.getRuntime().removeShutdownHook(hook);
        } catch (IllegalStateException exiting) {
            pressed = true;
        }
    }
}
