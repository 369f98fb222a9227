// SPDX-License-Identifier: Apache-2.0
package io.couchflow.sink;

import static java.util.Objects.requireNonNull;

import io.couchflow.plugin.Release;
import java.util.Collection;
import java.util.Map;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.config.ConfigException;
import org.apache.kafka.connect.sink.SinkRecord;
import org.apache.kafka.connect.sink.SinkTask;
import org.jspecify.annotations.Nullable;

/** Writes the records of its partitions to documents, and commits only what the server has acknowledged. */
public abstract class DocumentSinkTask extends SinkTask {
    private @Nullable StartedSinkTask<?> started;

    protected abstract StartedSinkTask<?> connect(Map<String, String> properties);

    /** Throws the first of the problems, which are by setting. */
    protected static void refuse(Map<String, String> problems) {
        problems.forEach((name, problem) -> {
            throw new ConfigException(name + ": " + problem);
        });
    }

    @Override
    public String version() {
        return Release.VERSION;
    }

    @Override
    public void start(Map<String, String> properties) {
        started = connect(properties);
    }

    @Override
    public void open(Collection<TopicPartition> partitions) {
        requireNonNull(started).open(partitions);
    }

    @Override
    public void put(Collection<SinkRecord> records) {
        requireNonNull(started).put(records);
    }

    @Override
    public Map<TopicPartition, OffsetAndMetadata> preCommit(Map<TopicPartition, OffsetAndMetadata> delivered) {
        return started == null ? Map.of() : started.committableOffsets(delivered);
    }

    @Override
    public void close(Collection<TopicPartition> partitions) {
        if (started != null) {
            started.revoke(partitions);
        }
    }

    @Override
    public void stop() {
        if (started != null) {
            started.close();
            started = null;
        }
    }
}
