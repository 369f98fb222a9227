// SPDX-License-Identifier: Apache-2.0
package io.couchflow.feed.connect;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.couchflow.feed.ReaderSettings;
import io.couchflow.tables.catalog.Table;
import io.couchflow.tables.routing.Fingerprint;
import io.couchflow.tables.routing.TableIndex;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.KafkaException;

/**
 * Which tables of a split have a row for each document. A sink that keeps deleted rows makes one wherever it is told of a
 * delete, so only those tables may be told. It reads a source's topics once, before the task first writes to them.
 */
final class RowLocations {
    /** 40 MB, for 1,572,864 rows. */
    private static final int SLOTS = 1 << 21;

    private final TableIndex rows = new TableIndex(SLOTS);
    private final Map<String, Boolean> knowsAll = new HashMap<>();
    private final TransformChain.Splitting splitting;
    private final Consumer<String> warnings;

    RowLocations(TransformChain.Splitting splitting, Consumer<String> warnings) {
        this.splitting = splitting;
        this.warnings = warnings;
    }

    /** Call it before each page is routed. */
    void load(String source, List<Table> tables) {
        if (!knowsAll.containsKey(source)) {
            boolean known = tables.isEmpty() || (splitting.readable() && read(tables));
            knowsAll.put(source, known);
            if (!known) {
                warnings.accept("The topics of " + source + " do not tell which table each document is in, so a delete"
                        + " may leave an empty marked row in the other tables.");
            }
        }
    }

    private boolean read(List<Table> tables) {
        Map<String, Table> byTopic = new HashMap<>();
        tables.forEach(table -> byTopic.put(table.topic(), table));
        try {
            // An aborted tombstone has removed no row.
            TopicReader reader = new TopicReader(splitting.catalog(), byTopic.keySet(), IsolationLevel.READ_COMMITTED);
            reader.readOn(ReaderSettings.FOR_EVER, record -> {
                Table table = byTopic.get(record.topic());
                if (table != null && record.key() != null) {
                    note(table, new String(record.key(), UTF_8), record.value() != null);
                }
            });
            return reader.lostRecords() == 0;
        } catch (KafkaException e) {
            return false;
        }
    }

    void note(Table table, String key, boolean hasRow) {
        Fingerprint row = Fingerprint.of(table.name(), key);
        if (hasRow || rows.has(row)) {
            rows.put(row, hasRow ? table : null);
        }
    }

    /** Those of the tables that may hold a document which do, as far as that is known. */
    List<Table> narrow(String source, String key, List<Table> candidates) {
        boolean complete = knowsAll.getOrDefault(source, false);
        List<Table> holders = candidates.stream()
                .filter(table -> rows.get(Fingerprint.of(table.name(), key)) != null)
                .toList();
        return holders.isEmpty() && (!complete || rows.isFull()) ? candidates : holders;
    }
}
