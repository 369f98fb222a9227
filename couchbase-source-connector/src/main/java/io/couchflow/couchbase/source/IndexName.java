// SPDX-License-Identifier: Apache-2.0
package io.couchflow.couchbase.source;

import io.couchflow.couchbase.connection.Keyspace;
import io.couchflow.errors.ServerException;
import io.couchflow.json.JsonTree;
import java.util.Comparator;
import java.util.List;

/**
 * The name of a collection's {@code sg_allDocs} index, such as {@code sg_allDocs_x1} or {@code sg_allDocs_x1_p8}, and
 * the SQL++ that finds and reads it.
 */
record IndexName(String name) {
    /** An index of the default collection may name just its bucket. */
    static final String SEARCH = "SELECT i.name FROM system:indexes AS i"
            + " WHERE i.name LIKE 'sg_allDocs_%' AND i.state = 'online'"
            + " AND IFMISSINGORNULL(i.bucket_id || '.' || i.scope_id || '.' || i.keyspace_id,"
            + " i.keyspace_id || '._default._default') = $path";

    /** Without the {@code x}, the gateway keeps {@code _sync} in the body. One that has moved to xattrs may have both. */
    static IndexName choose(Keyspace keyspace, List<JsonTree> found) {
        return found.stream()
                .map(row -> new IndexName(row.text("name")))
                .max(Comparator.comparing(IndexName::usesXattrs).thenComparing(IndexName::name))
                .orElseThrow(
                        () -> ServerException.retriable(
                                keyspace + " has no sg_allDocs index that is online and"
                                        + " that the user may see. Sync Gateway makes one for each of its collections, unless it uses views."));
    }

    boolean usesXattrs() {
        return name.startsWith("sg_allDocs_x");
    }

    /**
     * Repeats the index's own condition, or it would not be used. Selects only its keys, because a fetch would drop the
     * deleted documents.
     */
    String scan(Keyspace keyspace) {
        String from = keyspace.isDefault()
                ? quote(keyspace.bucket())
                : quote(keyspace.bucket()) + "." + quote(keyspace.scope()) + "." + quote(keyspace.collection());
        return """
                SELECT META(d).id AS id, %1$s.`sequence` AS `sequence`, %1$s.rev AS rev, %1$s.flags AS flags \
                FROM %2$s AS d USE INDEX (%3$s) \
                WHERE %1$s.`sequence` > $after AND %1$s.`sequence` <= $upTo AND META(d).id NOT LIKE '\\\\_sync:%%' \
                ORDER BY %1$s.`sequence` LIMIT $size""".formatted(usesXattrs() ? "META(d).xattrs._sync" : "d._sync", from, quote(name));
    }

    private static String quote(String identifier) {
        return "`" + identifier.replace("\\", "\\\\").replace("`", "``") + "`";
    }
}
