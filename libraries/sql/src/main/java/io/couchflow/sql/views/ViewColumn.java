// SPDX-License-Identifier: Apache-2.0
package io.couchflow.sql.views;

import io.couchflow.tables.catalog.Kind;

/**
 * A column of a view.
 *
 * @param name as wanted; it may be too long, or taken
 * @param identity what it shows, for the hash that such a name then gets
 * @param logOffset the place in the catalog's log of the last claim that it needs
 */
record ViewColumn(String name, Rank rank, long logOffset, String identity, Kind kind, String sql) {
    /** Of two columns that want one name, the earlier rank keeps it, and within a rank the one that was there first. */
    enum Rank {
        KEY,
        /** The metaschema gives it this very name. */
        RENAMED,
        DERIVED
    }

    ViewColumn named(String newName, Rank newRank) {
        return new ViewColumn(newName, newRank, logOffset, identity, kind, sql);
    }
}
