// SPDX-License-Identifier: Apache-2.0
package io.couchflow.copy;

import io.couchflow.json.FieldPath;
import io.couchflow.tables.catalog.Catalog;
import io.couchflow.tables.catalog.Column;
import io.couchflow.tables.catalog.Table;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A target as it is now, whoever wrote it. One thread at a time uses it. */
public interface TargetReader extends AutoCloseable {
    /** The catalog that Couchflow keeps in the target. It is empty if there is none. */
    Catalog ownCatalog();

    /** The checkpoints of those databases that Couchflow itself has copied here. */
    Map<String, Checkpoint> checkpoints(Set<String> databases);

    /** The same reader, but it reads the rows' values too. It ends with this one. */
    TargetReader withValues();

    /** Whether the target holds nested documents, and not rows. */
    default boolean isNested() {
        return false;
    }

    boolean has(Table table);

    /**
     * Reads rows in any order. A table that is not there has none.
     *
     * @param ids those to look for, or null for all
     * @param split the field that chose the table, if the rows are to be checked against it
     */
    void read(Table table, @Nullable List<String> ids, @Nullable FieldPath split, Consumer<StoredRow> rows);

    /** Reads at least one database's rows of a table that several share. */
    default void readDatabase(Table table, String database, @Nullable FieldPath split, Consumer<StoredRow> rows) {
        read(table, null, split, rows);
    }

    /** Counts the values of a table that is there. */
    TableUsage usage(Table table);

    /** Gives some of the values in a table's columns of text and numbers, each as its text. An index has no columns. */
    default void sample(Table table, BiConsumer<Column, String> values) {}

    @Override
    void close();
}
