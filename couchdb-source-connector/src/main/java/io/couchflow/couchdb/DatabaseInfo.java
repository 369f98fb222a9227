// SPDX-License-Identifier: Apache-2.0
package io.couchflow.couchdb;

import io.couchflow.json.JsonTree;

/**
 * What {@code GET /db} says.
 *
 * @param instance when the database was created; always "0" before CouchDB 3.3
 */
record DatabaseInfo(String instance, String updateSeq, String purgeSeq, long shards, long copies, long meanBytes) {
    static DatabaseInfo of(JsonTree info) {
        if (Seqs.isNumber(info.text("update_seq"))) {
            // There, instance_start_time is when the server last started.
            return new DatabaseInfo("0", info.text("update_seq"), info.text("purge_seq"), 1, 1, 0);
        }
        return new DatabaseInfo(
                info.text("instance_start_time"),
                info.text("update_seq"),
                info.text("purge_seq"),
                Seqs.counter(info.text("cluster", "q")),
                Seqs.counter(info.text("cluster", "n")),
                Seqs.counter(info.text("sizes", "external")) / Math.max(1, Seqs.counter(info.text("doc_count"))));
    }

    /** How many purges there have been, by the count of the replicas that answered. */
    long purges() {
        return Seqs.counter(purgeSeq);
    }

    boolean hasReplicas() {
        return copies > 1;
    }
}
