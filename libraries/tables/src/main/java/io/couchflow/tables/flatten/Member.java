// SPDX-License-Identifier: Apache-2.0
package io.couchflow.tables.flatten;

import io.couchflow.json.FieldPath;
import io.couchflow.tables.catalog.ArrayShape;
import io.couchflow.tables.catalog.Column;
import io.couchflow.tables.catalog.Kind;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A value in a document, or an object on the way to values. */
final class Member {
    final @Nullable Member parent;
    final String key;
    final int depth;
    /** About the length of the path as text. */
    final long pathLength;

    final PathRules rules;
    /** Null for an object. A number is a {@link Long} if it was written as an integer. */
    final @Nullable Object value;

    final Kind kind;

    /** Of an object, for {@link RepeatedKeys}. */
    int pathHash;

    /** Null unless this is an array. */
    @Nullable
    ArrayShape shape;

    /** Where the flattener last put it; null for {@code _extra}. */
    @Nullable
    Column column;

    Member(@Nullable Member parent, String key, PathRules rules, @Nullable Object value, Kind kind) {
        this.parent = parent;
        this.key = key;
        this.depth = parent == null ? 0 : parent.depth + 1;
        this.pathLength = (parent == null ? 0 : parent.pathLength + 1) + key.length();
        this.rules = rules;
        this.value = value;
        this.kind = kind;
    }

    FieldPath path() {
        String[] keys = new String[depth + 1];
        for (Member member = this; member != null; member = member.parent) {
            keys[member.depth] = member.key;
        }
        return new FieldPath(List.of(keys));
    }

    /** The value as this column holds it, or null if it does not belong there. */
    @Nullable
    Object valueFor(Column column) {
        if (kind.type() == Kind.Type.NUMBER && value instanceof Long whole) {
            return switch (column.kind().type()) {
                case NUMBER -> (Object) whole.doubleValue();
                case BIGINT -> whole;
                default -> null;
            };
        }
        return kind.type() == column.kind().type()
                        && kind.scale() == column.kind().scale()
                ? value
                : null;
    }
}
