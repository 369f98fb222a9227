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
    private final long maxWeight;

    private final Map<Write.Target, PendingWrites> backlogs = new HashMap<>();
    /** The backlogs with nothing in flight. */
    private final Queue<PendingWrites> ready = new ArrayDeque<>();

    private final Queue<Rejection> rejections = new ArrayDeque<>();
    private int inFlight;
    private int abandonedInFlight;
    private long weight;
    private boolean sending;
    private @Nullable Throwable failure;

    /** The writer's future fails with a {@link BadRecordException} for a refused record. Any other failure stops all. */
    WriteQueue(Function<Write, CompletableFuture<?>> writer, SinkSettings settings) {
        this.writer = writer;
        this.mode = settings.mode();
        this.maxInFlight = settings.maxInFlight();
        this.maxWeight = settings.bufferBytes();
    }

    void add(List<Write> writes) {
        synchronized (this) {
            for (Write write : writes) {
                PendingWrites backlog = backlogs.computeIfAbsent(write.target, PendingWrites::new);
                if (backlog.writes.isEmpty()) {
                    ready.add(backlog);
                }
                backlog.writes.add(write);
                weight += write.weight();
            }
        }
        send();
    }

    /** Returns whether there is room. It returns early when the task has a rejection or a failure to deal with. */
    synchronized boolean awaitRoom(Duration patience) {
        awaitUntil(() -> weight < maxWeight || !rejections.isEmpty() || failure != null, patience);
        return weight < maxWeight;
    }

    synchronized void awaitAcknowledgements(Duration patience) {
        awaitUntil(() -> backlogs.isEmpty() || (failure != null && inFlight == 0), patience);
    }

    synchronized int inFlight() {
        return inFlight;
    }

    synchronized long weight() {
        return weight;
    }

    synchronized boolean isIdle() {
        return backlogs.isEmpty() && rejections.isEmpty();
    }

    /** A rejection holds its offset back until the reporter has returned. Only the task's thread may call this. */
    void reportRejections(Consumer<Rejection> reporter) {
        for (Rejection next = oldestRejection(); next != null; next = oldestRejection()) {
            reporter.accept(next);
            synchronized (this) {
                weight -= rejections.remove().write().weight();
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
                        backlogs.values().stream().flatMap(backlog -> backlog.writes.stream()),
                        rejections.stream().map(Rejection::write))
                .filter(write -> !write.abandoned)
                .forEach(write ->
                        first.merge(Write.partitionOf(write.record), write.record.originalKafkaOffset(), Math::min));
        return first;
    }

    /** Forgets the chosen writes, and waits for those in flight, which could overtake their partition's next owner. */
    synchronized void abandon(Predicate<Write> chosen, Duration patience) {
        abandonedInFlight = 0;
        for (PendingWrites backlog : backlogs.values()) {
            weight -= backlog.abandon(chosen);
            abandonedInFlight += backlog.inFlight != null && backlog.inFlight.abandoned ? 1 : 0;
        }
        backlogs.values().removeIf(backlog -> backlog.writes.isEmpty());
        ready.removeIf(backlog -> backlog.writes.isEmpty());
        for (Rejection rejection : rejections) {
            weight -= chosen.test(rejection.write()) ? rejection.write().weight() : 0;
        }
        rejections.removeIf(rejection -> chosen.test(rejection.write()));
        awaitUntil(() -> abandonedInFlight == 0, patience);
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
                settle(write, error);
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
        PendingWrites backlog = ready.remove();
        backlog.inFlight = backlog.next(mode);
        inFlight++;
        return backlog.inFlight;
    }

    private synchronized void settle(Write write, @Nullable Throwable error) {
        PendingWrites backlog = requireNonNull(backlogs.get(write.target));
        boolean wasFull = weight >= maxWeight;
        backlog.inFlight = null;
        inFlight--;
        abandonedInFlight -= write.abandoned ? 1 : 0;
        if (error == null) {
            weight -= backlog.removeThrough(write);
        } else if (write.abandoned) {
            backlog.writes.removeLastOccurrence(write);
            weight -= write.weight();
        } else if (error instanceof BadRecordException cause) {
            backlog.writes.removeLastOccurrence(write);
            rejections.add(new Rejection(write, cause));
        } else if (failure == null) {
            failure = error;
        }
        if (backlog.writes.isEmpty()) {
            backlogs.remove(write.target);
        } else {
            ready.add(backlog);
        }
        if (error != null || write.abandoned || inFlight == 0 || (wasFull && weight < maxWeight)) {
            notifyAll();
        }
    }

    private synchronized void awaitUntil(BooleanSupplier condition, Duration patience) {
        long deadline = System.nanoTime() + patience.toNanos();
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
