// SPDX-License-Identifier: Apache-2.0
package io.couchflow.couchdb.sink;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Iterables;
import io.couchflow.couchdb.connection.CouchDbConnection;
import io.couchflow.sink.SinkMetrics;
import io.couchflow.sink.SinkWriter;
import io.couchflow.sink.WriteRetries;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/** Gathers each database's writes into batches. One thread for each request in flight takes the next batch in turn. */
final class CouchDbWriter implements SinkWriter<CouchDbWrite> {
    /** The writes of a poll arrive one by one, and the first waits this long for the others. */
    private static final long LINGER_NANOS = TimeUnit.MILLISECONDS.toNanos(2);

    /** Documents are compared and merged by recursion, down to {@link Json#MAX_DEPTH}. Unused stack takes no memory. */
    private static final long STACK_BYTES = 128L << 20;

    private final CouchDbConnection server;
    private final TargetDatabases databases;
    private final SinkMetrics metrics;
    private final WriteRetries retries;
    private final int batchSize;
    private final int batchBytes;
    private final List<Thread> threads = new ArrayList<>();

    /** By database, with the one that has waited longest first. */
    private final Map<String, Queue<WriteProgress>> waiting = new LinkedHashMap<>();

    private boolean closed;

    CouchDbWriter(CouchDbSinkSettings settings, SinkMetrics metrics) {
        this.server = new CouchDbConnection(settings.connection());
        this.databases = new TargetDatabases(server);
        this.metrics = metrics;
        this.retries = new WriteRetries(settings, metrics);
        this.batchSize = settings.batchSize();
        this.batchBytes = settings.batchBytes();
        for (int i = 0; i < settings.maxRequests(); i++) {
            Thread thread = new Thread(
                    null, this::writeBatches, Thread.currentThread().getName() + "-couchdb-" + i, STACK_BYTES);
            thread.setDaemon(true);
            threads.add(thread);
        }
        threads.forEach(Thread::start);
    }

    @Override
    public synchronized CompletableFuture<?> write(CouchDbWrite write) {
        WriteProgress progress = new WriteProgress(write, metrics);
        Queue<WriteProgress> queue = waiting.computeIfAbsent(write.target.database(), name -> new ArrayDeque<>());
        queue.add(progress);
        if (queue.size() == 1 || queue.size() == batchSize) {
            notifyAll();
        }
        return progress.outcome;
    }

    /** Only {@code buffer.bytes} bounds the writes that wait for a batch. */
    @Override
    public int maxInFlight() {
        return Integer.MAX_VALUE;
    }

    /** On a cluster, the connection repeats a request once by itself. */
    @Override
    public Duration longestAttempt() {
        return server.defaultLimits().silence().multipliedBy(2);
    }

    @Override
    public synchronized void close() {
        closed = true;
        threads.forEach(Thread::interrupt);
        server.close();
    }

    private void writeBatches() {
        try {
            while (true) {
                List<WriteProgress> batch = nextBatch();
                try {
                    new WriteBatch(batch, databases, batchBytes).run(retries);
                } catch (RuntimeException | Error e) {
                    batch.forEach(progress -> progress.outcome.completeExceptionally(e));
                }
            }
        } catch (InterruptedException closing) {
            Thread.currentThread().interrupt();
        }
    }

    private synchronized List<WriteProgress> nextBatch() throws InterruptedException {
        for (long nanos = nanosUntilDue(); nanos > 0; nanos = nanosUntilDue()) {
            TimeUnit.NANOSECONDS.timedWait(this, nanos);
        }
        String database = waiting.keySet().iterator().next();
        Queue<WriteProgress> queue = requireNonNull(waiting.remove(database));
        List<WriteProgress> batch = new ArrayList<>();
        long bytes = 0;
        while (!queue.isEmpty() && batch.size() < batchSize) {
            bytes += queue.element().write.requestBytes();
            if (bytes > batchBytes && !batch.isEmpty()) {
                break;
            }
            batch.add(queue.remove());
        }
        if (!queue.isEmpty()) {
            waiting.put(database, queue);
        }
        return batch;
    }

    private long nanosUntilDue() throws InterruptedException {
        if (closed) {
            // OkHttp may have swallowed the interrupt.
            throw new InterruptedException();
        }
        Queue<WriteProgress> oldest = Iterables.getFirst(waiting.values(), null);
        if (oldest == null) {
            return Long.MAX_VALUE;
        }
        return oldest.size() >= batchSize ? 0 : oldest.element().startNanos + LINGER_NANOS - System.nanoTime();
    }
}
