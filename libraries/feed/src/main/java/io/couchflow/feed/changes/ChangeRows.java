// SPDX-License-Identifier: Apache-2.0
package io.couchflow.feed.changes;

import io.couchflow.http.HttpReply;
import io.couchflow.http.RequestLimits;
import java.util.List;

/** Rows from {@code _changes}. */
public final class ChangeRows {
    public final List<ChangeRow> rows;
    /** Where to resume after these rows. */
    public final String lastSeq;
    /** How many changes follow the answer. Only its end tells. */
    public final long pending;

    public ChangeRows(List<ChangeRow> rows, String lastSeq, long pending) {
        this.rows = rows;
        this.lastSeq = lastSeq;
        this.pending = pending;
    }

    /** All of an answer. */
    public static ChangeRows parse(HttpReply reply) {
        try (ChangesReader reader = new ChangesReader(reply)) {
            return reader.read(Integer.MAX_VALUE, Long.MAX_VALUE, RequestLimits.MAX_BYTES);
        }
    }
}
