// SPDX-License-Identifier: Apache-2.0
package io.couchflow.feed.connect;

import com.google.common.util.concurrent.ThreadFactoryBuilder;
import io.couchflow.feed.Position;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Supplier;
import org.apache.kafka.connect.storage.OffsetStorageReader;

/**
 * The offset readers of the connectors and tasks on this worker. A request for lag borrows one, because the worker logs
 * a connector's whole config each time that its REST API is asked for offsets.
 */
final class OffsetReaders {
    private static final long TIMEOUT_SECONDS = 10;

    /** @param thread a read waits for as long as the brokers are away */
    private record Reader(String connector, Supplier<OffsetStorageReader> offsets, ExecutorService thread) {}

    private static final Map<Object, Reader> BY_OWNER = new ConcurrentHashMap<>();

    private OffsetReaders() {}

    static void add(Object owner, Map<String, String> config, Supplier<OffsetStorageReader> offsets) {
        ExecutorService thread = Executors.newSingleThreadExecutor(new ThreadFactoryBuilder()
                .setNameFormat("couchflow-offsets")
                .setDaemon(true)
                .build());
        BY_OWNER.put(owner, new Reader(nameIn(config), offsets, thread));
    }

    static void remove(Object owner) {
        Reader reader = BY_OWNER.remove(owner);
        if (reader != null) {
            reader.thread().shutdown();
        }
    }

    static Optional<Map<String, Position>> read(Map<String, String> config, Set<String> databases)
            throws InterruptedException, TimeoutException {
        for (Reader reader : BY_OWNER.values()) {
            if (reader.connector().equals(nameIn(config))) {
                try {
                    return Optional.of(read(reader, databases));
                } catch (ExecutionException | RejectedExecutionException stopping) {
                    return Optional.empty();
                }
            }
        }
        return Optional.empty();
    }

    private static Map<String, Position> read(Reader reader, Set<String> databases)
            throws InterruptedException, ExecutionException, TimeoutException {
        Future<Map<String, Position>> positions = reader.thread()
                .submit(() -> FeedTask.storedPositions(reader.offsets().get(), databases));
        try {
            return positions.get(TIMEOUT_SECONDS, TimeUnit.SECONDS);
        } finally {
            // The reader would log an interrupt as an error.
            positions.cancel(false);
        }
    }

    private static String nameIn(Map<String, String> config) {
        return config.getOrDefault("name", "");
    }
}
