// SPDX-License-Identifier: Apache-2.0
package io.couchflow.couchdb;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.hash.Hashing;
import io.couchflow.couchdb.ChangesRequests.Detail;
import io.couchflow.feed.Change;
import io.couchflow.feed.ChangePage;
import io.couchflow.feed.Position;
import io.couchflow.feed.changes.ChangeRow;
import io.couchflow.feed.changes.PageRequest;
import io.couchflow.feed.changes.PageSize;
import io.couchflow.feed.connect.TransformChain;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/** Reads pages of the feed, and gives what a selection makes of each document, or a tombstone. */
final class SelectedChanges {

    /** @param meanBytes of what the server sent, whether it was selected or not */
    private record Selected(ChangePage page, long meanBytes) {}

    private final RemoteDatabase database;
    private final CouchDbSettings settings;
    private final Selection selection;
    private final boolean bodies;
    private final ChangesRequests changes;
    private final Revisions revisions;
    private final StoredCredentials credentials;
    private final PageSize size = new PageSize();

    /** Whether new documents are marked as such. On a first load the reader itself knows which ids are new. */
    private boolean marksNew;

    private boolean hasPurged;

    /** Listing the leaves costs the server a sixth more, which a backlog of updates is spared. */
    private boolean expectsNew = true;

    /** The changes still to come. Only an answer's end tells, so in between they are counted down. */
    private long pending;

    private boolean started;

    /** @param bodies whether the documents themselves are read, and not just their ids and revisions */
    SelectedChanges(RemoteDatabase database, CouchDbSettings settings, Selection selection, boolean bodies) {
        this.bodies = bodies;
        this.database = database;
        this.settings = settings;
        this.selection = selection;
        this.changes = new ChangesRequests(database);
        this.revisions = new Revisions(database);
        this.credentials = new StoredCredentials(database.name(), settings);
        // A database that is replaced and read again can give an id a second first revision.
        this.marksNew = new TransformChain(settings.feed().config()).splitsByField() && settings.failsWhenReplaced();
    }

    /** Differs whenever the same database would give other records. */
    String fingerprint() throws InterruptedException {
        List<Boolean> includes = Stream.of(
                        CouchDbSettings.ATTACHMENTS, CouchDbSettings.CONFLICTS, CouchDbSettings.DESIGN_DOCS)
                .map(settings::flag)
                .toList();
        return Hashing.sha256()
                .hashString(selection.fingerprint() + credentials.fingerprint() + includes, UTF_8)
                .toString()
                .substring(0, 16);
    }

    /** Whether it takes a first revision for a new document, as long as the database has never had a purge. */
    boolean trustsFirstRevisions(Position from, DatabaseInfo info) {
        // Among replicas the first purge can go unseen for a while. Mending that would load all that a later start
        // skipped.
        return (marksNew || selection != Selection.ALL)
                && !from.has(CouchDbMarks.RELISTED)
                && Purges.count(from) == 0
                && (!info.hasReplicas() || settings.since().equals(Seqs.BEGINNING));
    }

    ChangePage read(Position from, DatabaseInfo info, int limit, boolean wait) throws InterruptedException {
        hasPurged |= Purges.count(from) > 0;
        marksNew &= !from.seq().equals(Seqs.BEGINNING);
        if (!started && bodies) {
            size.expect(info.meanBytes());
        }
        started = true;
        if (pending <= 0) {
            pending = Seqs.counter(info.updateSeq()) - Seqs.counter(from.seq());
        }
        return size.read(
                        limit,
                        wait,
                        database.server().defaultLimits().silence(),
                        request -> read(from, trustsFirstRevisions(from, info), request),
                        Selected::meanBytes)
                .page();
    }

    boolean isMidAnswer() {
        return changes.isMidAnswer();
    }

    void dropAnswer() {
        changes.dropAnswer();
    }

    private Selected read(Position from, boolean trustsFirst, PageRequest request) throws InterruptedException {
        Set<Detail> details = details();
        ChangesRequests.Page page = selection.ids().isEmpty()
                ? changes.all(from.seq(), request, details)
                : changes.of(selection.ids(), from.seq(), request, details);
        boolean knowsNew = details.contains(Detail.LEAVES)
                && trustsFirst
                && page.rows().stream().anyMatch(ChangeRow::isFirstState)
                && hasNeverPurged();
        Map<String, byte[]> lastBodies = includes(CouchDbSettings.DELETED_BODY)
                ? DeletedBodies.of(revisions, page.rows(), request.requestLimits())
                : Map.of();

        List<Change> sent = new ArrayList<>(page.rows().size());
        for (ChangeRow original : page.rows()) {
            ChangeRow row = original.with(credentials.removeFrom(original.change()));
            if (lastBodies.containsKey(row.id())) {
                sent.add(credentials.removeFrom(row.change().withJson(lastBodies.get(row.id()))));
            }
            Change change = row.change().withJson(row.deleted() ? null : selection.valueOf(row));
            boolean isNew = knowsNew && row.isFirstState();
            // A new document was never sent, so it needs no tombstone.
            if (change.json() != null || !isNew) {
                sent.add(isNew && marksNew ? change.asNew() : change);
            }
        }
        if (includes(CouchDbSettings.ATTACHMENTS) && !details.contains(Detail.ATTACHMENTS)) {
            sent = revisions.withAttachments(sent, request.requestLimits());
        }
        if (!isMidAnswer()) {
            expectsNew = page.last() || page.rows().stream().anyMatch(ChangeRow::isFirstState);
        }
        pending = isMidAnswer() ? Math.max(1, pending - page.rows().size()) : page.pending();
        long read = Change.bytesOf(page.rows().stream().map(ChangeRow::change).toList());
        return new Selected(
                new ChangePage(database.name(), from, from.at(page.next()), sent, page.last(), pending),
                Math.max(read, Change.bytesOf(sent)) / Math.max(1, page.rows().size()));
    }

    /** A selection sees attachments as stubs, as on the server, and those of the other documents are never read. */
    private Set<Detail> details() {
        Set<Detail> details = EnumSet.noneOf(Detail.class);
        details.addAll(selection.details());
        if (bodies) {
            details.add(Detail.BODIES);
        }
        if (includes(CouchDbSettings.CONFLICTS)) {
            details.add(Detail.CONFLICTS);
        }
        if (includes(CouchDbSettings.ATTACHMENTS) && selection == Selection.ALL) {
            details.add(Detail.ATTACHMENTS);
        }
        if (marksNew && !hasPurged && expectsNew) {
            details.add(Detail.LEAVES);
        }
        return details;
    }

    private boolean includes(String setting) {
        return bodies && settings.flag(setting);
    }

    /** A purged id starts again at its first revision. Asked after the page, so that no purge slips in between. */
    private boolean hasNeverPurged() throws InterruptedException {
        hasPurged = hasPurged || database.info().purges() > 0;
        return !hasPurged;
    }
}
