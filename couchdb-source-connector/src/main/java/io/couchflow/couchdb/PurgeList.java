// SPDX-License-Identifier: Apache-2.0
package io.couchflow.couchdb;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.toSet;

import io.couchflow.http.HttpReply;
import io.couchflow.http.RequestLimits;
import io.couchflow.json.JsonTree;
import java.util.List;
import java.util.Set;

/** The purges that a server still lists, in no order. CouchDB before 3.4 lists none. */
final class PurgeList {
    /** CouchDB's default, for a user who may not read the setting. */
    private static final long USUAL_LIMIT = 1000;

    private final RemoteDatabase database;
    private final Set<String> ids;
    private final int size;

    private PurgeList(RemoteDatabase database, List<JsonTree> purges) {
        this.database = database;
        this.size = purges.size();
        this.ids = purges.stream().map(purge -> purge.text("id")).collect(toSet());
    }

    static PurgeList read(RemoteDatabase database) throws InterruptedException {
        try {
            HttpReply reply = database.server().get(database.url("_purged_infos"));
            return new PurgeList(
                    database, reply.isOk() ? reply.tree().path("purged_infos").elements() : List.of());
        } catch (RequestLimits.Exceeded tooLong) {
            return new PurgeList(database, List.of());
        }
    }

    Set<String> ids() {
        return ids;
    }

    /**
     * How many of the latest purges may be missing. Each shard trims its own list, to no less than
     * {@code purged_infos_limit}, so the length of the whole does not tell: another shard's old entries can make it up.
     *
     * @param total how many the database has ever had
     */
    long mayLack(long latest, long total) throws InterruptedException {
        if (size == 0 || latest == 0) {
            return latest;
        }
        return total <= size ? 0 : Math.max(0, Math.min(total - size, latest - limit()));
    }

    private long limit() throws InterruptedException {
        HttpReply reply = database.server().get(database.url("_purged_infos_limit"));
        return reply.isOk() ? Seqs.counter(new String(reply.body(), UTF_8)) : USUAL_LIMIT;
    }
}
