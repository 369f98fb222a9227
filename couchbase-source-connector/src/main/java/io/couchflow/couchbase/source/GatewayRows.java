// SPDX-License-Identifier: Apache-2.0
package io.couchflow.couchbase.source;

import com.google.common.collect.Lists;
import io.couchflow.feed.changes.ChangeRow;
import io.couchflow.json.JsonTree;
import java.util.List;

/** What Sync Gateway adds to the rows of {@code _changes}. */
final class GatewayRows {
    private static final JsonTree ABSENT = new JsonTree(null);

    private GatewayRows() {}

    /** Whether this is the user's own row, which tells that its access may have changed. It lists no revision. */
    static boolean isUser(ChangeRow row) {
        return row.change().rev() == null;
    }

    static List<ChangeRow> documents(List<ChangeRow> rows) {
        return rows.stream().filter(row -> !isUser(row)).toList();
    }

    /** The channels that the document has left. */
    static List<String> removed(ChangeRow row) {
        return Lists.transform(row.others().getOrDefault("removed", ABSENT).elements(), JsonTree::text);
    }

    /** Whether the user has lost the right to read the document. */
    static boolean isRevoked(ChangeRow row) {
        return row.others().getOrDefault("revoked", ABSENT).text().equals("true");
    }
}
