// SPDX-License-Identifier: Apache-2.0
package io.couchflow.tables.flatten;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.couchflow.tables.catalog.Identifiers;
import io.couchflow.tables.catalog.NulCharacters;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Which document a row belongs to.
 *
 * @param database the document's database where several share a table, and otherwise null
 * @param isStored whether the id is already as a table stores it
 */
public record RowKey(@Nullable String database, String documentId, boolean isStored) {
    /** The most that every target can key on. */
    private static final int MAX_BYTES = 512;

    private static final int HASH_DIGITS = 32;
    private static final Pattern HASHED = Pattern.compile("_[0-9a-f]{" + HASH_DIGITS + "}$");

    public RowKey(@Nullable String database, String documentId) {
        this(database, documentId, false);
    }

    /** The key of a row, by the value of its {@code id} column. */
    public static RowKey stored(String id) {
        return new RowKey(null, id, true);
    }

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
        return !isStored
                && (text.indexOf(NulCharacters.SYMBOL) >= 0
                        || (text.length() > MAX_BYTES / 3
                                && NulCharacters.inText(text).getBytes(UTF_8).length > MAX_BYTES));
    }

    /** Whether a stored id may have been shortened or have had U+0000 replaced, from which the document's cannot be told. */
    public static boolean mayBeAltered(String storedId) {
        return storedId.indexOf(NulCharacters.SYMBOL) >= 0
                || (HASHED.matcher(storedId).find() && storedId.getBytes(UTF_8).length > MAX_BYTES - Integer.BYTES);
    }
}
