// SPDX-License-Identifier: Apache-2.0
package io.couchflow.sink;

import io.couchflow.metrics.MetricGroup;
import io.couchflow.metrics.TaskMetrics;
import io.couchflow.plugin.RecordHeaders;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.connect.sink.SinkRecord;
import org.apache.kafka.connect.sink.SinkTaskContext;

/** A started task. All of it runs on the task's thread. */
public final class StartedSinkTask<W extends SinkWrite> {
    /** How long a poll or a commit waits for the server. A worker gives a task five seconds to stop. */
    private static final Duration MAX_WAIT = Duration.ofSeconds(1);

    private static final long WAKE_UP_MS = 100;
    /** Well within {@link PartitionLease#TERM}. */
    private static final long IDLE_WAKE_UP_MS = 500;

    private final SinkTaskContext context;
    private final RecordReader<?, ?, W> reader;
    private final BadRecords badRecords;
    private final SinkWriter<W> writer;
    private final WriteQueue<W> queue;
    private final TaskMetrics publishedMetrics;
    private final PartitionLease lease = new PartitionLease(System::currentTimeMillis);
    private boolean paused;

    public StartedSinkTask(
            SinkSettings settings,
            SinkTaskContext context,
            MetricGroup metricGroup,
            RecordReader<?, ?, W> reader,
            Function<SinkMetrics, SinkWriter<W>> openWriter) {
        SinkMetrics metrics = new SinkMetrics();
        this.context = context;
        this.reader = reader;
        this.badRecords = new BadRecords(context.errantRecordReporter(), settings.allowance(), metrics);
        this.writer = openWriter.apply(metrics);
        this.queue = new WriteQueue<>(writer::write, writer.maxInFlight(), settings.bufferBytes());
        this.publishedMetrics = TaskMetrics.ofTask(SinkTaskContext.class, context);
        publishedMetrics.publish(metricGroup, Map.of(), metric -> metrics.value(metric, queue));
        context.timeout(IDLE_WAKE_UP_MS);
    }

    void put(Collection<SinkRecord> records) {
        lease.renew();
        queue.add(read(records));
        // A paused task must return at once, so that the consumer stays in its group.
        boolean hasRoom = queue.awaitRoom(paused ? Duration.ZERO : MAX_WAIT);
        boolean idle = queue.isIdle();
        queue.reportRejections(rejection -> badRecords.report(rejection.write().record, rejection.cause()));
        queue.throwIfFailed();
        badRecords.throwIfPastAllowance();
        pause(!hasRoom);
        lease.renew();
        // Otherwise a quiet topic would bring the next call, and with it any error, only at the next commit.
        context.timeout(paused || !idle ? WAKE_UP_MS : IDLE_WAKE_UP_MS);
    }

    /** Waits a moment first, so that a rebalance or a stop has little to replay. */
    Map<TopicPartition, OffsetAndMetadata> committableOffsets(Map<TopicPartition, OffsetAndMetadata> delivered) {
        queue.awaitAcknowledgements(MAX_WAIT);
        lease.renew();
        badRecords.noteCommit();
        context.timeout(WAKE_UP_MS);
        Map<TopicPartition, OffsetAndMetadata> offsets = new HashMap<>(delivered);
        queue.firstPendingOffsets()
                .forEach((partition, pending) -> offsets.computeIfPresent(
                        partition,
                        (same, offset) -> offset.offset() <= pending ? offset : new OffsetAndMetadata(pending)));
        return offsets;
    }

    /** The worker pauses again what was paused before a rebalance, though the writes that filled the queue are gone. */
    void open(Collection<TopicPartition> partitions) {
        lease.begin();
        context.resume(partitions.toArray(TopicPartition[]::new));
    }

    void revoke(Collection<TopicPartition> partitions) {
        Set<TopicPartition> released = Set.copyOf(partitions);
        queue.abandon(
                write -> released.contains(SinkWrite.partitionOf(write.record)),
                writer.longestAttempt().plus(MAX_WAIT));
    }

    void close() {
        try (writer;
                publishedMetrics) {
            queue.abandon(write -> true, Duration.ZERO);
        }
    }

    private List<W> read(Collection<SinkRecord> records) {
        List<W> writes = new ArrayList<>(records.size());
        for (SinkRecord record : records) {
            if (record.headers().lastWithName(RecordHeaders.HEARTBEAT) == null) {
                badRecords.countRecord();
                try {
                    W write = reader.read(record);
                    write.lease = lease;
                    writes.add(write);
                } catch (BadRecordException e) {
                    badRecords.report(record, e);
                }
            }
        }
        return writes;
    }

    /** Pauses again on each call, because a rebalance may have brought new partitions. */
    private void pause(boolean full) {
        if (full) {
            context.pause(context.assignment().toArray(TopicPartition[]::new));
        } else if (paused) {
            context.resume(context.assignment().toArray(TopicPartition[]::new));
        }
        paused = full;
    }
}
