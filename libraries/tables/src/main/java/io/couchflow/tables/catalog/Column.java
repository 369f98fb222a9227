// SPDX-License-Identifier: Apache-2.0
package io.couchflow.tables.catalog;

import io.couchflow.json.FieldPath;

/**
 * A column of a table, apart from {@code id} and {@code rev}, which every table has.
 *
 * @param position its place among the table's columns, from 0
 * @param path where its values stand in a document; empty unless its role is {@link Role#FIELD}
 */
public record Column(int position, String name, Role role, FieldPath path, Kind kind) {
    public static final String ID = "id";
    public static final String REV = "rev";
    /** Whether the row's document is deleted. */
    public static final String DELETED = "_deleted";
    /** In an append-only target: what orders the rows of one id. */
    public static final String SEQUENCE = "_sequence";
    /** In a history: when the row became this version. */
    public static final String VALID_FROM = "_valid_from";
    /** In a history: when it ceased to be, or null. */
    public static final String VALID_TO = "_valid_to";

    /** Where a column's values come from. */
    public enum Role {
        FIELD("", Kind.TEXT),
        /** The document's database, in a table that several databases share. */
        DATABASE("database", Kind.TEXT),
        /** The whole id, where the key had to be shortened. */
        FULL_ID("id__full", Kind.TEXT),
        /** The values that have no column of their own. */
        EXTRA("_extra", Kind.JSON),
        /** When the row was last written. */
        SYNCED_AT("_synced_at", Kind.TIMESTAMP),
        /** Whether the row is kept from a document that is gone. */
        DELETED(Column.DELETED, Kind.BOOLEAN),
        /** The whole document, in the target's own JSON type. The user names it. */
        RAW("", Kind.JSON);

        public final String columnName;

        @SuppressWarnings("ImmutableEnumChecker") // a record of an enum and an int
        public final Kind kind;

        Role(String columnName, Kind kind) {
            this.columnName = columnName;
            this.kind = kind;
        }
    }
}
