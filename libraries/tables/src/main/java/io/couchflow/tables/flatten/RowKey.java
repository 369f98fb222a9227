// SPDX-License-Identifier: Apache-2.0
package io.couchflow.tables.flatten;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.couchflow.tables.catalog.Identifiers;
import io.couchflow.tables.catalog.NulCharacters;
import org.jspecify.annotations.Nullable;

/**
 * Which document a row belongs to.
 *
 * @param database the document's database where several share a table, and otherwise null
 */
public record RowKey(@Nullable String database, String documentId) {
    /** The most that every target can key on. */
    private static final int MAX_BYTES = 512;

    private static final int HASH_DIGITS = 32;

    public static RowKey of(String documentId) {
        return new RowKey(null, documentId);
    }

    /** Reads the {@link #full} form of a key that has a database. No database has a colon in its name. */
    public static RowKey ofShared(String full) {
        int colon = full.indexOf(':');
        return colon < 0 ? of(full) : new RowKey(full.substring(0, colon), full.substring(colon + 1));
    }

    /** The key of the source's record. */
    public String full() {
        return database == null ? documentId : database + ":" + documentId;
    }

    /** The value of the {@code id} column. */
    public String id() {
        String text = full();
        String stored = NulCharacters.inText(text);
        return isAltered()
                ? Identifiers.shorten(stored, MAX_BYTES - HASH_DIGITS - 1) + "_" + Identifiers.hash(text, HASH_DIGITS)
                : stored;
    }

    /** Whether {@link #id} is shortened and hashed. An id with U+2400 is, or it would share a row with the same id spelt with U+0000. */
    boolean isAltered() {
        String text = full();
        return text.indexOf(NulCharacters.SYMBOL) >= 0
                || (text.length() > MAX_BYTES / 3 && NulCharacters.inText(text).getBytes(UTF_8).length > MAX_BYTES);
    }
}
