// SPDX-License-Identifier: Apache-2.0
package io.couchflow.copy;

import com.google.common.base.Strings;
import io.couchflow.feed.reconcile.Observation;
import io.couchflow.json.FieldPath;
import io.couchflow.tables.catalog.Table;
import io.couchflow.tables.flatten.RowKey;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The target's rows of some databases. */
public final class TargetListing {
    private final TargetReader reader;
    private final CopyLayout layout;
    private final Set<String> databases;
    private final @Nullable FieldPath split;

    /** With a split field, each row's own value of it is checked against its table. */
    public TargetListing(TargetReader reader, CopyLayout layout, Set<String> databases, @Nullable FieldPath split) {
        this.reader = reader;
        this.layout = layout;
        this.databases = databases;
        this.split = split;
    }

    public void readAll(Consumer<Observation> observations) {
        layout.catalog().catchUp();
        Set<Table> done = new HashSet<>();
        for (String database : databases) {
            layout.tables(database).stream()
                    .filter(done::add)
                    .forEach(table -> read(database, table, null, observations));
        }
    }

    /** Looks for each database's ids in all of its tables. */
    public void read(Map<String, List<String>> ids, Consumer<Observation> observations) {
        layout.catalog().catchUp();
        ids.forEach((database, some) -> {
            // A stock sink's table may ignore case, and would then give one row for several ids.
            Set<String> asked = new HashSet<>(some);
            for (Table table : layout.tables(database)) {
                read(database, table, some, observation -> {
                    if (asked.contains(observation.id())) {
                        observations.accept(observation);
                    }
                });
            }
        });
    }

    private void read(
            String databaseOfTable, Table table, @Nullable List<String> ids, Consumer<Observation> observations) {
        String place = Strings.nullToEmpty(table.route().value());
        Set<String> seen = new HashSet<>();
        Consumer<StoredRow> rows = row -> {
            String database = layout.databaseOf(row.id(), databaseOfTable);
            if (databases.contains(database) && (ids == null || seen.add(row.id()))) {
                Observation.Type type = row.kept()
                        ? Observation.Type.KEPT_ROW
                        : row.misplaced() ? Observation.Type.MISPLACED_ROW : Observation.Type.ROW;
                String sourceId = layout.shared() ? RowKey.ofShared(row.id()).documentId() : null;
                observations.accept(new Observation(
                        type, database, row.id(), row.rev(), place, table.name(), sourceId, row.values()));
            }
        };
        if (ids == null && layout.shared() && databases.size() == 1) {
            reader.readDatabase(table, databaseOfTable, split, rows);
        } else {
            reader.read(table, ids, split, rows);
        }
    }
}
