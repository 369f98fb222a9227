// SPDX-License-Identifier: Apache-2.0
package io.couchflow.couchdb;

import com.google.common.base.Strings;
import com.google.common.collect.Lists;
import io.couchflow.feed.Change;
import io.couchflow.feed.ChangePage;
import io.couchflow.feed.Position;
import io.couchflow.feed.Reporting;
import io.couchflow.feed.http.Reply;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/** A purge gives no row in the feed. It only moves a counter. */
final class Purges {
    private static final String SEEN = "purges";
    private static final String UNLISTED = "purges.unlisted";

    private final RemoteDatabase database;
    private final Reporting reporting;

    Purges(RemoteDatabase database, Reporting reporting) {
        this.database = database;
        this.reporting = reporting;
    }

    static boolean areNew(Position position, DatabaseInfo info) {
        return info.purges() > count(position, SEEN);
    }

    static boolean wereUndone(Position position, DatabaseInfo info) {
        return info.purges() < count(position, SEEN);
    }

    /** Marks a position as having met no purge, unless it knows of some. */
    static Position noted(Position position) {
        return position.with(SEEN, Long.toString(count(position, SEEN)));
    }

    /** Tombstones for the purged documents that the server lists (CouchDB 3.4 and later). The rest are reported. */
    ChangePage bury(Position from, DatabaseInfo info) throws InterruptedException {
        Reply reply = database.server().get(database.url("_purged_infos"));
        List<String> listed = reply.isOk()
                ? Lists.transform(reply.tree().path("purged_infos").elements(), purge -> purge.text("id"))
                : List.of();
        Set<String> gone = new LinkedHashSet<>(listed);
        // What survived the purge of some revisions, or was written again, comes through the feed.
        gone.removeAll(database.revisions(List.copyOf(gone)).keySet());
        Position to = History.withoutWitness(from).with(SEEN, Long.toString(info.purges()));
        long unlisted = info.purges() - count(from, SEEN) - listed.size();
        if (unlisted > 0 && from.mark(SEEN) != null) {
            to = to.with(UNLISTED, Long.toString(count(from, UNLISTED) + unlisted));
            reporting
                    .warnings()
                    .accept("The database " + database + " has had " + unlisted + " purges that the server does"
                            + " not list, so those documents stay in the copy. " + reporting.reload());
        }
        List<Change> tombstones =
                gone.stream().map(id -> new Change(id, null, null, null)).toList();
        return new ChangePage(database.name(), from, to, tombstones, false, 0);
    }

    private static long count(Position position, String mark) {
        return Seqs.counter(Strings.nullToEmpty(position.mark(mark)));
    }
}
