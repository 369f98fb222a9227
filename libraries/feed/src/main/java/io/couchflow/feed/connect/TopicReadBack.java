// SPDX-License-Identifier: Apache-2.0
package io.couchflow.feed.connect;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.couchflow.tables.catalog.Catalog;
import io.couchflow.tables.catalog.CatalogTopic;
import io.couchflow.tables.catalog.Table;
import io.couchflow.tables.routing.Fingerprint;
import io.couchflow.tables.routing.TableIndex;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.OffsetOutOfRangeException;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;
import org.jspecify.annotations.Nullable;

/**
 * Finds in a split's own topics which table each document was in when the task started, so that its next change need not
 * clear them all. After each 10,000 tombstones it blocks poll() for up to 2 s to read on, so a quiet source never
 * reads its topics.
 *
 * <p>A document counts only if one topic has it, with no tombstone after it. Any other may have been caught in a move.
 */
final class TopicReadBack {
    static final int TOMBSTONES_PER_TURN = 10_000;

    /** Within the five seconds that a worker gives a task to stop, unless a broker is slow to answer. */
    private static final Duration TURN = Duration.ofSeconds(2);

    /** 40 MB, for 1,572,864 documents. */
    private static final int SLOTS = 1 << 21;

    /** A later record of a full index's document may still count against it, so reading goes on to the end. */
    private final TableIndex index = new TableIndex(SLOTS);

    private final CatalogTopic brokers;
    private final Consumer<String> warnings;
    private final Map<String, Reading> unfinished = new HashMap<>();
    private final Set<String> finished = new HashSet<>();

    /** The catalog must have caught up. Its brokers are taken to have the tables' topics too. */
    TopicReadBack(Catalog catalog, CatalogTopic brokers, Consumer<String> warnings) {
        this.brokers = brokers;
        this.warnings = warnings;
        catalog.sources().forEach(source -> unfinished.put(source, new Reading(source, catalog.tablesOf(source))));
    }

    /** Null if it is not known. It may be wrong for a document that this task has sent. */
    @Nullable
    Table tableOf(String source, Fingerprint document) {
        return finished.contains(source) ? index.get(document) : null;
    }

    /** Counts tombstones, and reads on in a source's topics once there have been enough. */
    void sent(String source, int tombstones) {
        Reading reading = unfinished.get(source);
        if (reading == null || (reading.tombstones += tombstones) < TOMBSTONES_PER_TURN) {
            return;
        }
        reading.tombstones = 0;
        try {
            if (reading.readOn()) {
                unfinished.remove(source);
                finished.add(source);
            }
        } catch (KafkaException e) {
            unfinished.remove(source);
            String cause = e instanceof OffsetOutOfRangeException
                    ? "they have lost their oldest records"
                    : e.getClass().getSimpleName();
            warnings.accept("The topics of " + source + " cannot be read back (" + cause
                    + "), so each document's first change since the start clears every table.");
        }
    }

    /** How far one source's topics have been read. */
    private final class Reading {
        private final String source;
        private final Map<String, Table> byTopic = new HashMap<>();
        private @Nullable TopicReader reader;
        private int tombstones;

        Reading(String source, List<Table> tables) {
            this.source = source;
            tables.forEach(table -> byTopic.put(table.topic(), table));
        }

        /** Says whether all has been read. */
        boolean readOn() {
            if (reader == null) {
                // A sink that reads aborted records may have their rows.
                reader = new TopicReader(brokers, byTopic.keySet(), IsolationLevel.READ_UNCOMMITTED);
                if (!reader.topics().equals(byTopic.keySet())) {
                    throw new UnknownTopicOrPartitionException();
                }
                if (reader.lostRecords() > 0) {
                    throw new OffsetOutOfRangeException(Map.of());
                }
            }
            return reader.readOn(TURN, this::note);
        }

        private void note(ConsumerRecord<byte[], ByteBuffer> record) {
            Fingerprint document = Fingerprint.of(source, record.key() == null ? "" : new String(record.key(), UTF_8));
            Table table = byTopic.get(record.topic());
            boolean sameTable = index.get(document) == table;
            if (record.value() == null ? sameTable : !sameTable) {
                index.put(document, index.has(document) ? null : table);
            }
        }
    }
}
