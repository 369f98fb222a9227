// SPDX-License-Identifier: Apache-2.0
package io.couchflow.couchdb;

import io.couchflow.feed.http.Allowance;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Finds the rows of many documents by reading a view that is keyed by id from end to end. */
final class ViewScan {
    private static final long MAX_KEPT_BYTES = 64L << 20;
    private static final int BYTES_PER_ROW = 300;
    private static final int ROWS_PER_REQUEST = 10_000;

    private ViewScan() {}

    /** The rows by id, or nothing if they are too large to be read this way. */
    static Optional<Map<String, List<ViewRow>>> rowsOf(RemoteView view, Set<String> ids, Allowance allowance)
            throws InterruptedException {
        Map<String, List<ViewRow>> found = new HashMap<>();
        long bytes = 0;
        String start = "";
        while (bytes < MAX_KEPT_BYTES) {
            List<ViewRow> rows;
            try {
                rows = view.query(List.of(start + "\"limit\":" + ROWS_PER_REQUEST), allowance)
                        .get(0)
                        .rows();
            } catch (Allowance.Exceeded large) {
                break;
            }
            int whole = rows.size() < ROWS_PER_REQUEST ? rows.size() : startOfLastDocument(rows);
            for (ViewRow row : rows.subList(0, whole)) {
                view.checkKeyedById(row);
                if (ids.contains(row.id())) {
                    found.computeIfAbsent(row.id(), id -> new ArrayList<>(1)).add(row);
                    bytes += (long) BYTES_PER_ROW
                            + row.key().length()
                            + row.value().length();
                }
            }
            if (whole == rows.size()) {
                return Optional.of(found);
            }
            if (whole == 0) {
                break;
            }
            ViewRow next = rows.get(whole);
            start = "\"start_key\":" + next.key() + ",\"start_key_doc_id\":" + ViewRow.literal(next.id()) + ",";
        }
        return Optional.empty();
    }

    /** A document may emit one key twice, so a request can only start again at its first row. */
    private static int startOfLastDocument(List<ViewRow> rows) {
        int first = rows.size() - 1;
        while (first > 0 && rows.get(first - 1).id().equals(rows.get(first).id())) {
            first--;
        }
        return first;
    }
}
