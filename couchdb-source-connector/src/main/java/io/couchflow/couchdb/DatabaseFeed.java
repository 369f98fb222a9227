// SPDX-License-Identifier: Apache-2.0
package io.couchflow.couchdb;

import static io.couchflow.couchdb.CouchDbMarks.RELISTED;
import static io.couchflow.couchdb.CouchDbMarks.REREADING;
import static io.couchflow.couchdb.CouchDbMarks.SELECTION;
import static io.couchflow.couchdb.CouchDbMarks.TOMBSTONE_SEQ;

import io.couchflow.errors.ServerException;
import io.couchflow.feed.Change;
import io.couchflow.feed.ChangePage;
import io.couchflow.feed.Feed;
import io.couchflow.feed.Position;
import io.couchflow.feed.Reconciliation;
import io.couchflow.feed.SourceMessages;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** One database's feed: it reads a selection page by page, and makes sure that the position still means the same. */
final class DatabaseFeed implements Feed {

    private static final long INFO_INTERVAL_NANOS = Duration.ofSeconds(1).toNanos();

    /** Checking the last document sent is a query, of which Cloudant allows few. So an idle feed seldom does. */
    private static final long CHECK_INTERVAL_NANOS = Duration.ofMinutes(1).toNanos();

    private final RemoteDatabase database;
    private final CouchDbSettings settings;
    private final SourceMessages messages;
    private final Consumer<DatabaseInfo> aboutToRead;
    private final SelectedChanges changes;
    private final RestoreDetector restores;
    private final Purges purges;
    private final boolean isListing;
    private Position position;
    private boolean mayVanish;

    /** What the server last said of the database. Null at the start and after a failure, when anything may have changed. */
    private @Nullable DatabaseInfo lastInfo;

    private long infoNanos;
    private long checkNanos;

    /** Whether the last page was empty, as when a database is replaced, or the feed was parked after it. */
    private boolean idle;

    /** Whether it has been idle since the last document sent was checked. */
    private boolean needsCheck;

    /**
     * Makes no request yet.
     *
     * @param start a stored position, a seq, or {@link Seqs#NOW}; or null for a listing, which leaves purges to the feed that goes on from it
     * @param mayVanish whether a missing database is no mistake in the settings
     * @param aboutToRead is given each state of the database that the next pages will reach
     */
    DatabaseFeed(
            RemoteDatabase database,
            CouchDbSettings settings,
            SelectedChanges changes,
            SourceMessages messages,
            @Nullable Position start,
            boolean mayVanish,
            Consumer<DatabaseInfo> aboutToRead) {
        this.database = database;
        this.settings = settings;
        this.messages = messages;
        this.position = start != null ? start : Position.of(Seqs.BEGINNING).with(RELISTED, true);
        this.isListing = start == null;
        this.mayVanish = mayVanish;
        this.aboutToRead = aboutToRead;
        this.changes = changes;
        this.restores = new RestoreDetector(database);
        this.purges = new Purges(database);
    }

    @Override
    public ChangePage next(int limit, boolean wait) throws InterruptedException {
        try {
            ChangePage page = null;
            DatabaseInfo info = lastInfo;
            // The rest of an answer is older than a new check, and could bring back a document that was purged since.
            if (info == null || (!isMidAnswer() && (idle || System.nanoTime() - infoNanos >= INFO_INTERVAL_NANOS))) {
                info = database.info();
                aboutToRead.accept(info);
                page = check(info);
                lastInfo = info;
                infoNanos = System.nanoTime();
            }
            if (page == null) {
                page = read(limit, wait, info);
                idle = page.changes().isEmpty() ? page.caughtUp() : page.caughtUp() && !wait;
            } else {
                idle = false;
            }
            needsCheck |= idle;
            position = page.to().without(Reconciliation.MARK);
            mayVanish = true;
            return page;
        } catch (ServerException e) {
            lastInfo = null;
            changes.dropAnswer();
            boolean missing = e.remedy() == ServerException.Remedy.SET_ASIDE;
            throw missing && (!mayVanish || settings.hasOneDatabase())
                    ? ServerException.fatal(String.valueOf(e.getMessage()))
                    : e;
        }
    }

    @Override
    public boolean isMidAnswer() {
        return changes.isMidAnswer();
    }

    /** Returns a page if something other than the feed moves the position. */
    private @Nullable ChangePage check(DatabaseInfo info) throws InterruptedException {
        if (position.seq().equals(Seqs.NOW)) {
            return emptyPageTo(Purges.counted(Position.of(info.updateSeq()), info));
        }
        boolean checkLastSent =
                lastInfo == null || (needsCheck && System.nanoTime() - checkNanos >= CHECK_INTERVAL_NANOS);
        Optional<String> restore = detectRestore(position, info, checkLastSent);
        if (restore.isPresent()) {
            return replaced(restore.get());
        }
        position = position.with(CouchDbMarks.INSTANCE, info.instance());
        if (isListing) {
            position = position.seq().equals(Seqs.BEGINNING) ? Purges.counted(position, info) : position;
            return null;
        }
        ChangePage purged = purges.next(position, info, idle || lastInfo == null);
        if (purged != null
                && info.hasReplicas()
                && !position.seq().equals(Seqs.BEGINNING)
                && changes.trustsFirstRevisions(position, info)) {
            // A replica that had yet to count this first purge may have let an id that was used again pass for a new
            // one.
            return purged.between(position, Reconciliation.DIFFERENCES.request(purged.to()));
        }
        return purged;
    }

    private Optional<String> detectRestore(Position from, DatabaseInfo info, boolean checkLastSent)
            throws InterruptedException {
        if (checkLastSent) {
            needsCheck = false;
            checkNanos = System.nanoTime();
        }
        return restores.detect(from, info, checkLastSent);
    }

    private ChangePage read(int limit, boolean wait, DatabaseInfo info) throws InterruptedException {
        String fingerprint = changes.fingerprint();
        if (position.has(REREADING)
                || !fingerprint.equals(position.get(SELECTION).orElse(fingerprint))) {
            messages.warn(
                    "The selector, the ids, the view or what is included changed, so " + database + " is read again.");
            return emptyPageTo(Reconciliation.EVERYTHING.request(position));
        }
        Position from = position.with(SELECTION, fingerprint);
        ChangePage page = changes.read(from, info, limit, wait);
        boolean replay = isReplay(page);
        // The position is about to name another last document, so a restore must be detected now.
        if (replay || (needsCheck && !page.changes().isEmpty())) {
            Optional<String> restore = detectRestore(from, replay ? database.info() : info, true);
            if (restore.isPresent()) {
                return replaced(restore.get());
            }
        }
        purges.sent(page.changes());
        Position to = RestoreDetector.withLastSent(page);
        if (replay) {
            long replays = to.get(Position.REPLAYS).orElse(0L) + 1;
            messages.warn("CouchDB is sending changes of " + database + " again, as it does after a failover."
                    + " No change is lost (replay " + replays + ").");
            to = to.with(Position.REPLAYS, replays);
        }
        List<Change> wanted = page.changes().stream()
                .filter(change -> settings.admits(change.id()))
                .toList();
        if (page.caughtUp() && from.has(TOMBSTONE_SEQ)) {
            Position second = to.at(from.get(TOMBSTONE_SEQ).orElseThrow()).without(TOMBSTONE_SEQ);
            return new ChangePage(database.name(), from, second, wanted, false, 0);
        }
        return new ChangePage(database.name(), from, to, wanted, page.caughtUp(), page.pending());
    }

    /** Each new change moves a shard's counter by at least one. */
    private static boolean isReplay(ChangePage page) {
        long documents =
                page.changes().stream().filter(change -> change.json() != null).count();
        return documents
                > Seqs.counter(page.to().seq()) - Seqs.counter(page.from().seq());
    }

    private ChangePage replaced(String cause) {
        String what = "The database " + database + " " + cause + ", so the copy may hold documents that it does not. ";
        if (settings.failsWhenReplaced()) {
            throw ServerException.fatal(what + messages.reload());
        }
        messages.warn(what + "It is read again, and they are removed.");
        return emptyPageTo(Reconciliation.EVERYTHING.request(position));
    }

    private ChangePage emptyPageTo(Position to) {
        changes.dropAnswer();
        return new ChangePage(database.name(), position, to, List.of(), false, 0);
    }
}
