// SPDX-License-Identifier: Apache-2.0
package io.couchflow.couchdb;

import com.google.common.collect.Iterables;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.couchflow.couchdb.ShardCounters.ShardCopy;
import io.couchflow.couchdb.connection.CouchDbConnection;
import io.couchflow.errors.ServerException;
import io.couchflow.http.HttpReply;
import io.couchflow.json.JsonFields;
import io.couchflow.json.JsonTree;
import java.time.Instant;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Tells which databases have changed by their {@code update_seq}. On a cluster that differs by which copies answered, so
 * each copy's counter is compared with its own last one.
 */
final class UpdateSeqs {
    private static final int KEYS_PER_REQUEST = 100;

    private record Seen(String instance, Map<ShardCopy, String> counters) {}

    private final CouchDbConnection server;
    private final Map<String, Seen> seen = new HashMap<>();
    /** The copy that a feed follows may get a write later than the one that showed it, so these are reported twice. */
    private final Set<String> justWritten = new HashSet<>();

    private Instant nextBulkTry = Instant.MIN;

    UpdateSeqs(CouchDbConnection server) {
        this.server = server;
    }

    Set<String> changed(Set<String> names) throws InterruptedException {
        Map<String, DatabaseInfo> infos = new HashMap<>();
        for (List<String> some : Iterables.partition(names, KEYS_PER_REQUEST)) {
            read(some, infos);
        }
        synchronized (this) {
            Set<String> changed = new HashSet<>(justWritten);
            justWritten.clear();
            infos.forEach((name, info) -> {
                if (note(name, info)) {
                    changed.add(name);
                }
            });
            changed.retainAll(names);
            return changed;
        }
    }

    /** Records the state of a database, and says whether it has changed. */
    @CanIgnoreReturnValue
    synchronized boolean note(String database, DatabaseInfo info) {
        Seen last = seen.get(database);
        if (last == null || !last.instance().equals(info.instance())) {
            last = new Seen(info.instance(), new HashMap<>());
            seen.put(database, last);
        }
        boolean changed = false;
        for (var counter : ShardCounters.of(info.updateSeq()).entrySet()) {
            String before = last.counters().put(counter.getKey(), counter.getValue());
            if (!counter.getValue().equals(before)) {
                changed = true;
                if (before != null && info.copies() > 1) {
                    justWritten.add(database);
                }
            }
        }
        return changed;
    }

    synchronized void forget(Set<String> databases) {
        databases.forEach(seen::remove);
    }

    /** A database that is missing or forbidden gets an empty info, which is a change for its feed to look into. */
    private void read(List<String> names, Map<String, DatabaseInfo> infos) throws InterruptedException {
        if (Instant.now().isAfter(nextBulkTry) && readInBulk(names, infos)) {
            return;
        }
        for (String name : names) {
            HttpReply reply = server.probe(server.url(name), null);
            infos.put(name, DatabaseInfo.of(reply.isOk() ? reply.tree() : new JsonTree(null)));
        }
    }

    /** It needs an admin, and a gateway may block it in any way. If the server is down, the single requests say so. */
    private boolean readInBulk(List<String> names, Map<String, DatabaseInfo> infos) throws InterruptedException {
        try {
            HttpReply reply = server.probe(server.url("_dbs_info"), JsonFields.list("keys", names));
            if (!reply.isOk()) {
                nextBulkTry = Instant.now().plus(DatabaseUpdates.RETRY_INTERVAL);
                return false;
            }
            reply.tree().elements().forEach(row -> infos.put(row.text("key"), DatabaseInfo.of(row.path("info"))));
            return infos.keySet().containsAll(names);
        } catch (ServerException e) {
            if (!e.isRetriable()) {
                throw e;
            }
            return false;
        }
    }
}
