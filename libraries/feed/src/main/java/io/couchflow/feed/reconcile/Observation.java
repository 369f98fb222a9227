// SPDX-License-Identifier: Apache-2.0
package io.couchflow.feed.reconcile;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.google.common.base.Strings;
import io.couchflow.feed.Change;
import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One thing that was seen of one id, in the source or in the target.
 *
 * @param id as a target stores it
 * @param rev empty if there is none
 * @param splitValue the split value, which is empty for the base table; null if it is not known
 * @param table a row's table, and otherwise empty
 * @param sourceId a document's own id, if a target stores another
 * @param values a digest of the row's values, or nothing if they are not compared
 */
public record Observation(
        Type type,
        String database,
        String id,
        String rev,
        @Nullable String splitValue,
        String table,
        @Nullable String sourceId,
        String values) {
    public enum Type {
        DOCUMENT,
        /** One without a {@code _rev} in its body, as from a view. A stock sink's row then has no revision. */
        BARE_DOCUMENT,
        /** The source has no such document, or the copy is not to have it. */
        ABSENCE,
        ROW,
        /** Its own value of the split field belongs to another table. */
        MISPLACED_ROW,
        /** What a copy keeps of a deleted document: a marked row, or its history. */
        KEPT_ROW,
        /** A row as the previous pass saw it. */
        EARLIER_ROW,
        /** The previous pass found a difference. */
        SUSPECTED,
        /** The source has changed since the first pass. */
        CHANGED
    }

    private static final List<Type> TYPES = List.of(Type.values());

    public Observation(
            Type type,
            String database,
            String id,
            String rev,
            @Nullable String splitValue,
            String table,
            @Nullable String sourceId) {
        this(type, database, id, rev, splitValue, table, sourceId, "");
    }

    public static Observation of(Type type, String database, String id) {
        return new Observation(type, database, id, "", null, "", null);
    }

    /** A change of a listing, judged without its body. */
    public static Observation listed(String database, String storedId, Change change, @Nullable String splitValue) {
        return new Observation(
                change.json() == null ? Type.ABSENCE : Type.DOCUMENT,
                database,
                storedId,
                Strings.nullToEmpty(change.rev()),
                splitValue,
                "",
                storedId.equals(change.id()) ? null : change.id());
    }

    public static Observation row(
            String database,
            String storedId,
            String documentId,
            String rev,
            String splitValue,
            String table,
            boolean kept) {
        return new Observation(
                kept ? Type.KEPT_ROW : Type.ROW,
                database,
                storedId,
                rev,
                splitValue,
                table,
                storedId.equals(documentId) ? null : documentId);
    }

    public Observation as(Type other) {
        return new Observation(other, database, id, rev, splitValue, table, sourceId, values);
    }

    public String documentId() {
        return sourceId == null ? id : sourceId;
    }

    public boolean isOfSource() {
        return type == Type.DOCUMENT || type == Type.BARE_DOCUMENT || type == Type.ABSENCE;
    }

    public boolean isRow() {
        return type == Type.ROW || type == Type.MISPLACED_ROW;
    }

    void write(ByteArrayOutputStream out) {
        out.write(TYPES.indexOf(type));
        write(out, database);
        write(out, id);
        write(out, rev);
        write(out, splitValue);
        write(out, table);
        write(out, sourceId);
        write(out, values);
    }

    static Observation read(ByteBuffer in) {
        return new Observation(
                TYPES.get(in.get()),
                requireNonNull(text(in)),
                requireNonNull(text(in)),
                requireNonNull(text(in)),
                text(in),
                requireNonNull(text(in)),
                text(in),
                requireNonNull(text(in)));
    }

    /** The length is a varint, which counts from 1 so that 0 can stand for null. */
    private static void write(ByteArrayOutputStream out, @Nullable String text) {
        byte[] bytes = Strings.nullToEmpty(text).getBytes(UTF_8);
        int size = text == null ? 0 : bytes.length + 1;
        for (; size > 0x7f; size >>>= 7) {
            out.write(size | 0x80);
        }
        out.write(size);
        out.writeBytes(bytes);
    }

    private static @Nullable String text(ByteBuffer in) {
        int size = 0;
        byte next = -1;
        for (int shift = 0; next < 0; shift += 7) {
            next = in.get();
            size |= (next & 0x7f) << shift;
        }
        if (size == 0) {
            return null;
        }
        String text = new String(in.array(), in.arrayOffset() + in.position(), size - 1, UTF_8);
        in.position(in.position() + size - 1);
        return text;
    }
}
