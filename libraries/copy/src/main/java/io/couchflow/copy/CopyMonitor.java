// SPDX-License-Identifier: Apache-2.0
package io.couchflow.copy;

import com.google.common.util.concurrent.ThreadFactoryBuilder;
import io.couchflow.feed.health.ConnectorSample;
import io.couchflow.feed.health.Health;
import io.couchflow.feed.health.Monitor;
import io.couchflow.feed.health.Problem;
import io.couchflow.feed.health.Status;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.BiConsumer;

/** Has a run judged as a connector is, on a thread of its own, since the run's may be stuck in the target. */
public final class CopyMonitor implements AutoCloseable {
    public static final Duration INTERVAL = Duration.ofSeconds(2);

    /** A run commits each page, so this is the longest that one page should take. */
    static final Duration COMMIT_INTERVAL = Duration.ofSeconds(30);

    private final ScheduledExecutorService thread =
            Executors.newSingleThreadScheduledExecutor(new ThreadFactoryBuilder()
                    .setNameFormat("couchflow-monitor")
                    .setDaemon(true)
                    .build());
    private final String name;
    private final CopyMetrics metrics;
    private final Monitor monitor;
    private final String stallRemedy;
    private final BiConsumer<Status, Monitor> listener;

    /** The listener hears of the first look before this returns. */
    public CopyMonitor(
            String name, CopyMetrics metrics, Destination destination, BiConsumer<Status, Monitor> listener) {
        this.name = name;
        this.metrics = metrics;
        this.monitor = new Monitor(destination.toString(), COMMIT_INTERVAL);
        this.stallRemedy = "Look for a lock or a long transaction in " + destination + ". The copy goes on by itself.";
        this.listener = listener;
        look();
        Future<?> unused = thread.scheduleWithFixedDelay(
                this::look, INTERVAL.toMillis(), INTERVAL.toMillis(), TimeUnit.MILLISECONDS);
    }

    private synchronized void look() {
        if (!thread.isShutdown()) {
            judge(metrics.problems(), metrics.parts());
        }
    }

    /** The last look, at a run that has ended. */
    synchronized void end(Health health, String cause) {
        close();
        judge(List.of(new Problem(health, cause, "")), List.of());
    }

    private void judge(List<Problem> problems, List<ConnectorSample.Part> parts) {
        ConnectorSample sample = new ConnectorSample(
                name, "copy", "RUNNING", List.of(), problems, parts, List.of(), Duration.ZERO, stallRemedy);
        listener.accept(monitor.update(System.currentTimeMillis(), List.of(sample)), monitor);
    }

    @Override
    public void close() {
        thread.shutdownNow();
    }
}
