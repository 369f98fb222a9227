// SPDX-License-Identifier: Apache-2.0
package io.couchflow.feed.connect;

import io.couchflow.feed.FeedSettings;
import io.couchflow.feed.Position;
import io.couchflow.feed.Source;
import io.couchflow.feed.TaskAssignment;
import io.couchflow.metrics.TaskMetrics;
import io.couchflow.plugin.RecordHeaders;
import io.couchflow.plugin.Release;
import io.couchflow.tables.TableSettings;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.common.config.AbstractConfig;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.connect.errors.ConnectException;
import org.apache.kafka.connect.source.SourceRecord;
import org.apache.kafka.connect.source.SourceTask;
import org.apache.kafka.connect.source.SourceTaskContext;
import org.apache.kafka.connect.storage.OffsetStorageReader;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The Connect task of a source. A subclass supplies the protocol. */
public abstract class FeedTask extends SourceTask {
    private final Logger log = LoggerFactory.getLogger(getClass());
    private final TaskThread thread = new TaskThread();
    private volatile boolean starting;
    private volatile boolean lostInitialOffset;

    /** The connector's settings, {@link FeedSettings#define} included. */
    protected abstract ConfigDef definition();

    protected abstract Source source(AbstractConfig config, TaskAssignment assignment, Consumer<String> warnings);

    @Override
    public final String version() {
        return Release.VERSION;
    }

    @Override
    public final void start(Map<String, String> properties) {
        AbstractConfig config = new AbstractConfig(definition(), properties, false);
        TableSettings.checkMask(config);
        FeedSettings settings = new FeedSettings(config);
        Set<String> missing = InitialOffsets.missingIn(properties);
        starting = !missing.isEmpty();
        OffsetReaders.add(this, properties, () -> context.offsetStorageReader());
        thread.open(() -> {
            Source source = source(config, TaskAssignment.of(properties), log::warn);
            Function<Set<String>, Map<String, Position>> stored =
                    databases -> storedPositions(context.offsetStorageReader(), databases);
            try {
                return starting
                        ? new InitialOffsetsTask(settings, source, missing, stored, log::warn)
                        : new StartedSourceTask(
                                settings,
                                source,
                                stored,
                                log::warn,
                                TaskMetrics.ofTask(SourceTaskContext.class, context));
            } catch (RuntimeException | InterruptedException e) {
                // A source may have started threads of its own.
                source.close();
                throw e;
            }
        });
    }

    @Override
    public final List<SourceRecord> poll() throws InterruptedException {
        if (lostInitialOffset) {
            throw new ConnectException("A start from now is stored with a record on " + RecordHeaders.HEARTBEAT_TOPIC
                    + ", but that record was dropped. Let heartbeats pass the transforms and reach that topic, or"
                    + " start from a seq or the beginning.");
        }
        return thread.poll();
    }

    /** The worker stores no offset for a record that a transform drops, or that errors.tolerance skips. */
    @Override
    public final void commitRecord(SourceRecord record, @Nullable RecordMetadata metadata) {
        if (record instanceof TrackedRecord tracked) {
            tracked.acknowledge(metadata);
        } else if (metadata == null && starting) {
            lostInitialOffset = true;
        }
    }

    @Override
    public final void stop() {
        OffsetReaders.remove(this);
        thread.close();
    }

    /** One call for all: each reads the offsets topic to its end. */
    static Map<String, Position> storedPositions(OffsetStorageReader offsets, Set<String> databases) {
        Map<String, Position> positions = new HashMap<>();
        offsets.offsets(databases.stream().map(SourceRecords::partition).toList())
                .forEach((partition, offset) -> {
                    if (offset != null) {
                        positions.put(partition.get(SourceRecords.PARTITION_KEY), Position.fromOffset(offset));
                    }
                });
        return positions;
    }
}
