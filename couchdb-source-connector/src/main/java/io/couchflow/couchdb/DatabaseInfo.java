// SPDX-License-Identifier: Apache-2.0
package io.couchflow.couchdb;

import io.couchflow.feed.http.Tree;

/**
 * What {@code GET /db} says.
 *
 * @param instance when the database was created; always "0" before CouchDB 3.3
 * @param purges how many purges there have been
 */
record DatabaseInfo(String instance, String updateSeq, long purges, long shards, long copies) {
    static DatabaseInfo of(Tree info) {
        if (Seqs.isNumber(info.text("update_seq"))) {
            // There, instance_start_time is when the server last started.
            return new DatabaseInfo("0", info.text("update_seq"), Seqs.counter(info.text("purge_seq")), 1, 1);
        }
        return new DatabaseInfo(
                info.text("instance_start_time"),
                info.text("update_seq"),
                Seqs.counter(info.text("purge_seq")),
                Seqs.counter(info.text("cluster", "q")),
                Seqs.counter(info.text("cluster", "n")));
    }

    boolean hasReplicas() {
        return copies > 1;
    }
}
