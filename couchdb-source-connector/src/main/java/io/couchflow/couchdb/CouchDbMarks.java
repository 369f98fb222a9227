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

    /** Any document may have been sent before, under other settings. */
    static final Mark<Boolean> REREADING = Mark.flag("rereading");

    /** A repair was writing rows that did not come from this position, and has not finished. All is read again. */
    static final Mark<Boolean> REPAIRING = Mark.flag("repairing");

    /** Design documents may have been sent. */
    static final Mark<Boolean> SENT_DESIGN_DOCS = Mark.flag("design.docs");

    /** Under a selector, release 0.1.0 sent tombstones from this second seq. Either of the two may be the earlier. */
    static final Mark<String> TOMBSTONE_SEQ = Mark.text("swept");

    /** The database's purge counter. */
    static final Mark<Long> PURGES = Mark.number("purges");

    /** The purges that are counted but not looked up. While it is present, even as 0, the list must be read again. */
    static final Mark<Long> PENDING_PURGES = Mark.number("purges.pending");

    /** The purges that the server did not list, whose documents stay in the copy. */
    static final Mark<Long> UNLISTED_PURGES = Mark.number("purges.unlisted");

    private CouchDbMarks() {}
}
