// SPDX-License-Identifier: Apache-2.0
package io.couchflow.copy;

import io.couchflow.feed.ChangePage;
import io.couchflow.tables.catalog.Table;
import io.couchflow.tables.flatten.FlattenMetrics;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** An open destination. One thread at a time uses it. After a {@code TargetException} it can only be closed. */
public interface Target extends AutoCloseable {
    /**
     * Takes databases for this run alone, and returns the checkpoints of those that have one, whatever settings made
     * them.
     *
     * @param reset those of them whose copy is dropped first
     */
    Map<String, Checkpoint> adopt(Set<String> databases, Set<String> reset);

    /** Stores the changes of an adopted database, and with them or after them the position. */
    void write(ChangePage page);

    /** Describes how a reload would change a database's columns, as {@link Reshape#plan} does. It needs no adoption. */
    default List<String> planReshape(String database) {
        return List.of();
    }

    /** Makes those changes. */
    default void beginReshape(String database) {}

    /** Follows the rewriting of the rows, and returns notes for the user. */
    default List<String> finishReshape(String database) {
        return List.of();
    }

    /** The tables of an adopted database. */
    List<Table> tables(String database);

    /** Null for a target that keeps documents nested, and before the first row. */
    default @Nullable FlattenMetrics metrics() {
        return null;
    }

    /** What the user should know once the copy has caught up, a line each. */
    List<String> notes();

    /** Why views could not be made as the metaschema asks, a line each. Ask once the copy has caught up. */
    default List<String> mistakes() {
        return List.of();
    }

    @Override
    void close();
}
