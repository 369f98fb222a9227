// SPDX-License-Identifier: Apache-2.0
package io.couchflow.tables.catalog;

import static java.util.Objects.requireNonNullElse;

import io.couchflow.json.FieldPath;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a table is the table of.
 *
 * @param source the database; on a cluster, the topic that the source connector chose for it
 * @param base what the table is named after: the source, unless a transform renamed the topic before the split
 * @param value the split value, or null for the base table
 */
public record Route(String source, String base, @Nullable String value) {
    private static final int MAX_VALUE_CHARS = 1000;

    /** A long value is cut and hashed, so that its catalog entry fits in a Kafka record. */
    public Route {
        if (value != null && value.length() > MAX_VALUE_CHARS) {
            value = Identifiers.shorten(value, MAX_VALUE_CHARS / 2) + Identifiers.hash(value, 32);
        }
    }

    public static Route of(String source, @Nullable String value) {
        return new Route(source, source, value);
    }

    String identity() {
        return new FieldPath(List.of(source, base, requireNonNullElse(value, ""))).identity();
    }
}
