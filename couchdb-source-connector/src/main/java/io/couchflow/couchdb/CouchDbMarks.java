// SPDX-License-Identifier: Apache-2.0
package io.couchflow.couchdb;

import io.couchflow.feed.Mark;
import java.util.Map;

/** All that a CouchDB feed stores in a position beside its seq. */
final class CouchDbMarks {
    record Revision(String id, String rev) {}

    /** The database's creation time, which changes when it is recreated. */
    static final Mark<String> INSTANCE = Mark.text("instance");

    /** The last document that was sent. A database that lacks this revision was restored or recreated. */
    static final Mark<Revision> LAST_SENT = Mark.group("witness.")
            .as(
                    parts -> parts.containsKey("id") && parts.containsKey("rev")
                            ? new Revision(parts.get("id"), parts.get("rev"))
                            : null,
                    sent -> Map.of("id", sent.id(), "rev", sent.rev()));

    /** A hash of the settings and the view that decide which records there are. */
    static final Mark<String> SELECTION = Mark.text("selection");

    /**
     * The feed began again for a copy that had rows, so no document counts as new. The mark stays, because an id that
     * vanished in a restore may come back before its row has been removed, and a replica may bring a document late.
     */
    static final Mark<Boolean> RELISTED = Mark.flag("relisted");

    /** Release 0.1.0 had not finished reading the database again. */
    static final Mark<Boolean> REREADING = Mark.flag("rereading");

    /** Under a selector, release 0.1.0 sent tombstones from this second seq. Either of the two may be the earlier. */
    static final Mark<String> TOMBSTONE_SEQ = Mark.text("swept");

    /** The database's purge counter. */
    static final Mark<Long> PURGES = Mark.number("purges");

    /** The purge counter of each shard copy, as far as it has been acted on. A replica may purge late. */
    static final Mark<Map<String, String>> PURGES_BY_COPY = Mark.group("purges.of.");

    private CouchDbMarks() {}
}
