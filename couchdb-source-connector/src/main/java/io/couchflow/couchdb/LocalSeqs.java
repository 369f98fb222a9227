// SPDX-License-Identifier: Apache-2.0
package io.couchflow.couchdb;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Strings;
import com.google.common.hash.Hashing;
import io.couchflow.errors.ServerException;
import io.couchflow.feed.changes.ChangeRow;
import io.couchflow.json.JsonTree;

/** Finds a document's {@code _local_seq}, which the feed does not send. It is its shard's counter in its row's seq. */
record LocalSeqs(RemoteDatabase database, boolean sharded, boolean partitioned) {
    static LocalSeqs of(RemoteDatabase database) throws InterruptedException {
        JsonTree info = database.get(database.url()).tree();
        return new LocalSeqs(
                database,
                DatabaseInfo.of(info).shards() > 1,
                info.text("props", "partitioned").equals("true"));
    }

    long of(ChangeRow row) {
        String seq = Strings.nullToEmpty(row.change().seq());
        String hashed = partitioned ? row.id().split(":", 2)[0] : row.id();
        return ShardCounters.ofShardWith(
                        Hashing.crc32().hashString(hashed, UTF_8).padToLong(), seq)
                .orElseGet(() -> ofOnlyShard(seq));
    }

    private long ofOnlyShard(String seq) {
        if (sharded) {
            throw ServerException.fatal("The seqs of " + database + " do not tell a document's _local_seq. Remove"
                    + " options.local_seq from the view's design document, and emit doc._id in its place.");
        }
        return Seqs.counter(seq);
    }
}
