// SPDX-License-Identifier: Apache-2.0
package io.couchflow.couchbase.sink;

import static java.util.Objects.requireNonNull;

import java.time.Duration;
import java.util.ArrayDeque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.connect.errors.ConnectException;
import org.jspecify.annotations.Nullable;

/**
 * Keeps many documents in flight, and at most one write of each, because a retry would otherwise overtake a newer
 * write. An acknowledgement sends the next write on the SDK's thread, so nothing waits for the task's next poll.
 */
final class WriteQueue {
    record Rejection(Write write, BadRecordException cause) {}

    private final Function<Write, CompletableFuture<?>> writer;
    private final SinkSettings.Mode mode;
    private final int maxInFlight;
    private final long maxBytes;

    private final Map<Write.Target, PendingWrites> documents = new HashMap<>();
    /** The documents with nothing in flight. */
    private final Queue<PendingWrites> ready = new ArrayDeque<>();

    private final Queue<Rejection> rejections = new ArrayDeque<>();
    private int inFlight;
    private int abandonedInFlight;
    private long heapBytes;
    private boolean sending;
    private @Nullable Throwable failure;

    /** The writer's future fails with a {@link BadRecordException} for a refused record. Any other failure stops all. */
    WriteQueue(Function<Write, CompletableFuture<?>> writer, SinkSettings settings) {
        this.writer = writer;
        this.mode = settings.mode();
        this.maxInFlight = settings.maxInFlight();
        this.maxBytes = settings.bufferBytes();
    }

    void add(List<Write> writes) {
        synchronized (this) {
            for (Write write : writes) {
                PendingWrites document = documents.computeIfAbsent(write.target, PendingWrites::new);
                if (document.writes.isEmpty()) {
                    ready.add(document);
                }
                document.writes.add(write);
                heapBytes += write.heapBytes();
            }
        }
        send();
    }

    /** Returns whether there is room. It returns early when the task has a rejection or a failure to deal with. */
    synchronized boolean awaitRoom(Duration timeout) {
        awaitUntil(() -> heapBytes < maxBytes || !rejections.isEmpty() || failure != null, timeout);
        return heapBytes < maxBytes;
    }

    synchronized void awaitAcknowledgements(Duration timeout) {
        awaitUntil(() -> documents.isEmpty() || (failure != null && inFlight == 0), timeout);
    }

    synchronized int inFlight() {
        return inFlight;
    }

    synchronized long heapBytes() {
        return heapBytes;
    }

    synchronized boolean isIdle() {
        return documents.isEmpty() && rejections.isEmpty();
    }

    /** A rejection holds its offset back until the reporter has returned. Only the task's thread may call this. */
    void reportRejections(Consumer<Rejection> reporter) {
        for (Rejection next = oldestRejection(); next != null; next = oldestRejection()) {
            reporter.accept(next);
            synchronized (this) {
                heapBytes -= rejections.remove().write().heapBytes();
            }
        }
    }

    synchronized void throwIfFailed() {
        if (failure != null) {
            throw new ConnectException(failure.getMessage(), failure);
        }
    }

    /** Each partition's first offset that is neither acknowledged nor reported. */
    synchronized Map<TopicPartition, Long> firstPendingOffsets() {
        Map<TopicPartition, Long> first = new HashMap<>();
        Stream.concat(
                        documents.values().stream().flatMap(document -> document.writes.stream()),
                        rejections.stream().map(Rejection::write))
                .filter(write -> !write.abandoned)
                .forEach(write ->
                        first.merge(Write.partitionOf(write.record), write.record.originalKafkaOffset(), Math::min));
        return first;
    }

    /** Forgets the chosen writes, and waits for those in flight, which could overtake their partition's next owner. */
    synchronized void abandon(Predicate<Write> chosen, Duration timeout) {
        abandonedInFlight = 0;
        for (PendingWrites document : documents.values()) {
            heapBytes -= document.abandon(chosen);
            abandonedInFlight += document.inFlight != null && document.inFlight.abandoned ? 1 : 0;
        }
        documents.values().removeIf(document -> document.writes.isEmpty());
        ready.removeIf(document -> document.writes.isEmpty());
        for (Rejection rejection : rejections) {
            heapBytes -= chosen.test(rejection.write()) ? rejection.write().heapBytes() : 0;
        }
        rejections.removeIf(rejection -> chosen.test(rejection.write()));
        awaitUntil(() -> abandonedInFlight == 0, timeout);
    }

    private synchronized @Nullable Rejection oldestRejection() {
        return rejections.peek();
    }

    /** One thread sends at a time, so writes that fail at once do not recurse. */
    @SuppressWarnings("FutureReturnValueIgnored") // The callback deals with every outcome.
    private void send() {
        for (Write next = take(false); next != null; next = take(true)) {
            Write write = next;
            writer.apply(write).whenComplete((result, error) -> {
                complete(write, error);
                send();
            });
        }
    }

    private synchronized @Nullable Write take(boolean isSender) {
        if (sending && !isSender) {
            return null;
        }
        sending = failure == null && inFlight < maxInFlight && !ready.isEmpty();
        if (!sending) {
            return null;
        }
        PendingWrites document = ready.remove();
        document.inFlight = document.next(mode);
        inFlight++;
        return document.inFlight;
    }

    private synchronized void complete(Write write, @Nullable Throwable error) {
        PendingWrites document = requireNonNull(documents.get(write.target));
        boolean wasFull = heapBytes >= maxBytes;
        document.inFlight = null;
        inFlight--;
        abandonedInFlight -= write.abandoned ? 1 : 0;
        if (error == null) {
            heapBytes -= document.removeThrough(write);
        } else if (write.abandoned) {
            document.writes.removeLastOccurrence(write);
            heapBytes -= write.heapBytes();
        } else if (error instanceof BadRecordException cause) {
            document.writes.removeLastOccurrence(write);
            rejections.add(new Rejection(write, cause));
        } else if (failure == null) {
            failure = error;
        }
        if (document.writes.isEmpty()) {
            documents.remove(write.target);
        } else {
            ready.add(document);
        }
        if (error != null || write.abandoned || inFlight == 0 || (wasFull && heapBytes < maxBytes)) {
            notifyAll();
        }
    }

    private synchronized void awaitUntil(BooleanSupplier condition, Duration timeout) {
        long deadline = System.nanoTime() + timeout.toNanos();
        try {
            while (!condition.getAsBoolean() && deadline - System.nanoTime() > 0) {
                TimeUnit.NANOSECONDS.timedWait(this, deadline - System.nanoTime());
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new ConnectException("Interrupted while waiting for Couchbase.", e);
        }
    }
}
