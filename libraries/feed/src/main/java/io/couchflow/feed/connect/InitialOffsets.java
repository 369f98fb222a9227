// SPDX-License-Identifier: Apache-2.0
package io.couchflow.feed.connect;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import com.google.common.base.Splitter;
import io.couchflow.feed.Position;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.kafka.connect.source.SourceConnectorContext;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Holds a connector back until the offsets of the databases that start from "now" are stored. Otherwise a restart before
 * the worker's first flush would take a later "now", and skip the changes between the two.
 *
 * <p>Meanwhile the connector has one {@link InitialOffsetsTask}. A worker flushes a task's offsets when it stops the task,
 * so the connector gives it a new config after 2, 6, 14... seconds.
 */
public final class InitialOffsets implements AutoCloseable {
    /** Stands, among the databases and their offsets, for all that a pattern matches. */
    public static final String MATCHING = "*";

    /** The setting of a starting task's config that names the databases without an offset. */
    public static final String MISSING = "couchflow.task.starting";

    /** The offsets of {@link #MATCHING}. Once it has started, a database without an offset is a new one. */
    static final Position STARTING = Position.of("starting");

    static final Position STARTED = Position.of("started");

    private static final Logger LOG = LoggerFactory.getLogger(InitialOffsets.class);
    private static final String FLUSHES = "couchflow.task.flushes";
    private static final long CHECK_MS = 250;
    private static final long FIRST_FLUSH_MS = 2000;

    private final SourceConnectorContext context;
    private final Set<String> missing;
    private final AtomicInteger flushes = new AtomicInteger();
    private final ScheduledExecutorService timer =
            Executors.newSingleThreadScheduledExecutor(TaskThread.daemons("couchflow-starting-offsets"));

    private volatile boolean stored;
    private long checks;

    // check() lets no exception out, and close() ends it.
    @SuppressWarnings("FutureReturnValueIgnored")
    InitialOffsets(SourceConnectorContext context, Set<String> databases) {
        this.context = context;
        this.missing = withoutOffset(context, databases);
        this.stored = missing.isEmpty();
        if (!stored) {
            timer.scheduleWithFixedDelay(this::check, CHECK_MS, CHECK_MS, MILLISECONDS);
        }
    }

    /** Empty for a task that follows feeds. */
    static Set<String> missingIn(Map<String, String> taskConfig) {
        return Set.copyOf(Splitter.on(',').omitEmptyStrings().splitToList(taskConfig.getOrDefault(MISSING, "")));
    }

    boolean areStored() {
        return stored;
    }

    Map<String, String> taskConfig(Map<String, String> connectorConfig) {
        Map<String, String> taskConfig = new HashMap<>(connectorConfig);
        taskConfig.put(MISSING, String.join(",", missing));
        taskConfig.put(FLUSHES, flushes.toString());
        return taskConfig;
    }

    private void check() {
        try {
            if (withoutOffset(context, missing).isEmpty()) {
                stored = true;
                context.requestTaskReconfiguration();
                timer.shutdown();
            } else if (++checks * CHECK_MS >= FIRST_FLUSH_MS << flushes.get()) {
                checks = 0;
                flushes.incrementAndGet();
                context.requestTaskReconfiguration();
            }
        } catch (RuntimeException e) {
            if (!timer.isShutdown()) {
                LOG.warn("Cannot tell yet whether the starting offsets are stored: {}", e.getMessage());
            }
        }
    }

    private static Set<String> withoutOffset(SourceConnectorContext context, Set<String> databases) {
        Set<String> names = new TreeSet<>(databases);
        if (!names.isEmpty()) {
            FeedTask.storedPositions(context.offsetStorageReader(), databases).forEach((name, position) -> {
                if (!position.seq().equals(STARTING.seq())) {
                    names.remove(name);
                }
            });
        }
        return names;
    }

    @Override
    public void close() {
        timer.shutdownNow();
    }
}
