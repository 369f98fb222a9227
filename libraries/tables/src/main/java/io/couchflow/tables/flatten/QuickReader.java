// SPDX-License-Identifier: Apache-2.0
package io.couchflow.tables.flatten;

import static io.couchflow.tables.flatten.PlainJson.require;

import io.couchflow.tables.catalog.ArrayShape.Sort;
import io.couchflow.tables.catalog.Column;
import io.couchflow.tables.catalog.Kind;
import io.couchflow.tables.catalog.Table;
import io.couchflow.tables.flatten.PlainJson.Unusual;
import java.util.Arrays;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Reads a usual document straight into its row: one whose every value has its column, and needs no rule but that. It
 * gives the row that {@link Document} and {@link Flattener} would, or none. The fuzz test holds it to that.
 */
final class QuickReader {
    private static final int MAX_UNKNOWN_KEY_CHARS = 1_000;
    private static final int MAX_PAUSE = 64;

    private final Table table;
    private final KnownPath id = new KnownPath(0);
    private final KnownPath rev = new KnownPath(0);
    private final KnownPath attachments = new KnownPath(0);
    private KnownPath top = KnownPath.UNKNOWN;
    private int revision;
    private int width;

    /** Where documents are unusual as a rule, few are tried. */
    private int missesInARow;

    private int pause;

    /** Counts the documents. */
    private long serial;

    QuickReader(Table table) {
        this.table = table;
    }

    @Nullable
    Row read(RowKey key, byte[] bytes) {
        if (pause > 0) {
            pause--;
            return null;
        }
        if (revision != table.revision()) {
            revision = table.revision();
            width = table.columns().size();
            top = KnownPath.of(table, Map.of("_id", id, "_rev", rev, "_attachments", attachments));
        }
        serial++;
        try {
            Row row = new Reading(bytes, key.documentId()).row();
            missesInARow = 0;
            return row;
        } catch (Unusual e) {
            missesInARow = Math.min(missesInARow + 1, MAX_PAUSE);
            pause = missesInARow - 1;
            return null;
        }
    }

    private final class Reading {
        private final PlainJson json;
        private final String documentId;
        private final @Nullable Object[] values = new Object[width];
        private @Nullable String documentRev;

        Reading(byte[] bytes, String documentId) {
            this.json = new PlainJson(bytes);
            this.documentId = documentId;
        }

        Row row() throws Unusual {
            require(json.peek() == '{');
            object(top, 0, false);
            require(json.peek() == 0 && json.at == json.bytes.length);
            return new Row(table, documentId, documentRev, Arrays.asList(values));
        }

        private void object(KnownPath path, int depth, boolean inArray) throws Unusual {
            require(depth < KnownPath.MAX_DEPTH);
            json.at++;
            if (json.skip('}')) {
                return;
            }
            do {
                KnownPath field = key(path, inArray);
                if (inArray) {
                    element(field, depth + 1);
                } else {
                    value(field, depth + 1);
                }
            } while (json.skip(','));
            require(json.skip('}'));
        }

        private KnownPath key(KnownPath parent, boolean inArray) throws Unusual {
            require(json.skip('"'));
            int start = json.at;
            int end = json.plainText();
            require(json.skip(':'));
            KnownPath field = parent.field(json.bytes, start, end);
            if (field == null) {
                require(json.text(start, end).length() <= MAX_UNKNOWN_KEY_CHARS);
                return KnownPath.ANYTHING.equals(parent) ? parent : KnownPath.UNKNOWN;
            }
            require(inArray || field.seenIn != serial);
            field.seenIn = serial;
            return field;
        }

        private void value(KnownPath path, int depth) throws Unusual {
            switch (json.peek()) {
                case '"' -> text(path, json.string());
                case '{' -> {
                    require(!attachments.equals(path));
                    object(path, depth, false);
                }
                case '[' -> {
                    int start = json.at;
                    KnownPath elements = path.elements;
                    if (elements == null) {
                        throw PlainJson.unusual();
                    }
                    array(elements, depth);
                    values[column(path, Sort.JSON).position()] = json.text(start, json.at);
                }
                case 'n' -> json.literal("null");
                case 't', 'f' -> values[column(path, Sort.BOOLEAN).position()] = flag();
                default -> {
                    Column column = column(path, json.number());
                    boolean asDouble = column.kind().type() == Kind.Type.NUMBER;
                    values[column.position()] = asDouble ? (Object) json.number : (Object) json.whole;
                }
            }
        }

        private void text(KnownPath path, String text) throws Unusual {
            if (id.equals(path)) {
                require(text.equals(documentId));
            } else if (rev.equals(path)) {
                documentRev = text;
            } else {
                values[column(path, Sort.TEXT).position()] = text;
            }
        }

        private void array(KnownPath elements, int depth) throws Unusual {
            require(depth < KnownPath.MAX_DEPTH);
            json.at++;
            if (!json.skip(']')) {
                do {
                    element(elements, depth + 1);
                } while (json.skip(','));
                require(json.skip(']'));
            }
        }

        /** Checks that the array's view has a column for the value. */
        private void element(KnownPath path, int depth) throws Unusual {
            int sort = 0;
            switch (json.peek()) {
                case '"' -> {
                    json.skipString(false);
                    sort = Sort.TEXT.bit();
                }
                case '{' -> object(path, depth, true);
                case '[' -> {
                    array(KnownPath.ANYTHING, depth);
                    sort = Sort.JSON.bit();
                }
                case 'n' -> json.literal("null");
                case 't', 'f' -> {
                    flag();
                    sort = Sort.BOOLEAN.bit();
                }
                default -> sort = json.number().bit();
            }
            require((sort & ~path.sorts) == 0);
        }

        private boolean flag() throws Unusual {
            boolean flag = json.peek() == 't';
            json.literal(flag ? "true" : "false");
            return flag;
        }
    }

    @SuppressWarnings("EnumOrdinal") // the numbers are never stored
    private static Column column(KnownPath path, Sort sort) throws Unusual {
        Column column = path.columns[sort.ordinal()];
        if (column == null) {
            throw PlainJson.unusual();
        }
        return column;
    }
}
