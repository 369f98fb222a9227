// SPDX-License-Identifier: Apache-2.0
package io.couchflow.sink;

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
 * write. An acknowledgement sends the next write on the writer's thread, so nothing waits for the task's next poll.
 */
public final class WriteQueue<W extends SinkWrite> {
    public record Rejection(SinkWrite write, BadRecordException cause) {}

    private final Function<W, CompletableFuture<?>> writer;
    private final int maxInFlight;
    private final long maxBytes;

    private final Map<Object, PendingWrites<W>> documents = new HashMap<>();
    /** The documents with nothing in flight. */
    private final Queue<PendingWrites<W>> ready = new ArrayDeque<>();

    private final Queue<Rejection> rejections = new ArrayDeque<>();
    private int inFlight;
    private int abandonedInFlight;
    private long heapBytes;
    private boolean sending;
    private @Nullable Throwable failure;

    /** @param writer as {@link SinkWriter#write} */
    public WriteQueue(Function<W, CompletableFuture<?>> writer, int maxInFlight, long maxBytes) {
        this.writer = writer;
        this.maxInFlight = maxInFlight;
        this.maxBytes = maxBytes;
    }

    public void add(List<W> writes) {
        synchronized (this) {
            for (W write : writes) {
                PendingWrites<W> document = documents.computeIfAbsent(write.document(), PendingWrites::new);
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
    public synchronized boolean awaitRoom(Duration timeout) {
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

    public synchronized boolean isIdle() {
        return documents.isEmpty() && rejections.isEmpty();
    }

    /** A rejection holds its offset back until the reporter has returned. Only the task's thread may call this. */
    public void reportRejections(Consumer<Rejection> reporter) {
        for (Rejection next = oldestRejection(); next != null; next = oldestRejection()) {
            reporter.accept(next);
            synchronized (this) {
                heapBytes -= rejections.remove().write().heapBytes();
            }
        }
    }

    public synchronized void throwIfFailed() {
        if (failure != null) {
            throw new ConnectException(failure.getMessage(), failure);
        }
    }

    /** Each partition's first offset that is neither acknowledged nor reported. */
    public synchronized Map<TopicPartition, Long> firstPendingOffsets() {
        Map<TopicPartition, Long> first = new HashMap<>();
        Stream.concat(
                        documents.values().stream().flatMap(document -> document.writes.stream()),
                        rejections.stream().map(Rejection::write))
                .filter(write -> !write.abandoned)
                .forEach(write -> first.merge(
                        SinkWrite.partitionOf(write.record), write.record.originalKafkaOffset(), Math::min));
        return first;
    }

    /** Forgets the chosen writes, and waits for those in flight, which could overtake their partition's next owner. */
    public synchronized void abandon(Predicate<SinkWrite> chosen, Duration timeout) {
        abandonedInFlight = 0;
        for (PendingWrites<W> document : documents.values()) {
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
        for (W next = take(false); next != null; next = take(true)) {
            W write = next;
            writer.apply(write).whenComplete((result, error) -> {
                complete(write, error);
                send();
            });
        }
    }

    private synchronized @Nullable W take(boolean isSender) {
        if (sending && !isSender) {
            return null;
        }
        sending = failure == null && inFlight < maxInFlight && !ready.isEmpty();
        if (!sending) {
            return null;
        }
        PendingWrites<W> document = ready.remove();
        document.inFlight = document.next();
        inFlight++;
        return document.inFlight;
    }

    private synchronized void complete(W write, @Nullable Throwable error) {
        PendingWrites<W> document = requireNonNull(documents.get(write.document()));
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
            documents.remove(write.document());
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
            throw new ConnectException("Interrupted while waiting for the server.", e);
        }
    }
}
