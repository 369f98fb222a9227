// SPDX-License-Identifier: Apache-2.0
package io.couchflow.tables.catalog;

import io.couchflow.json.FieldPath;

/**
 * A column of an array's view.
 *
 * @param path where its values stand in an element; empty for the element itself
 */
public record Element(FieldPath path, Kind kind) {
    /** An object that is this many keys into an element is one value, of the kind {@code json}. */
    public static final int MAX_KEYS = 16;
}
