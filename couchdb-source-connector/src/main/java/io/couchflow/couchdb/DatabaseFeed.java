// SPDX-License-Identifier: Apache-2.0
package io.couchflow.couchdb;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import com.google.common.base.Strings;
import com.google.common.hash.Hashing;
import io.couchflow.errors.ServerException;
import io.couchflow.feed.Change;
import io.couchflow.feed.ChangePage;
import io.couchflow.feed.Feed;
import io.couchflow.feed.Position;
import io.couchflow.feed.SourceMessages;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One database's feed: it reads a selection page by page, and makes sure that the position still means the same. */
final class DatabaseFeed implements Feed {
    static final String SELECTION = "selection";

    /** Marks a position that rows may have been written against, as by a repair that was cut short. */
    static final String REPAIRING = "repairing";

    /** Marks a position before which design documents may have been sent. */
    private static final String DESIGN_DOCS = "design.docs";

    /** Under a selector, release 0.1.0 sent tombstones from this second seq. Either of the two may be the earlier. */
    private static final String SWEPT = "swept";

    private static final long INFO_INTERVAL_NANOS = Duration.ofSeconds(1).toNanos();

    /** Looking for the witness is a query, of which Cloudant allows few. So an idle feed seldom does. */
    private static final long WITNESS_INTERVAL_NANOS = Duration.ofMinutes(1).toNanos();

    private final RemoteDatabase database;
    private final CouchDbSettings settings;
    private final SourceMessages reporting;
    private final Consumer<DatabaseInfo> aboutToRead;
    private final SelectedChanges changes;
    private final RestoreDetector history;
    private final Purges purges;
    private Position position;
    private boolean mayVanish;

    /** What the server last said of the database. Null at the start and after a failure, when anything may have changed. */
    private @Nullable DatabaseInfo lastInfo;

    private long infoNanos;
    private long witnessNanos;

    /** Whether the last page was empty, as when a database is replaced, or the feed was parked after it. */
    private boolean idle;

    /** Whether it has been idle since the witness was last looked for. */
    private boolean needsWitness;

    /**
     * Makes no request yet.
     *
     * @param start a stored position, a seq, or {@link Seqs#NOW}
     * @param mayVanish whether a missing database is no mistake in the settings
     * @param aboutToRead hears of a state of the database that the next pages will reach
     */
    DatabaseFeed(
            RemoteDatabase database,
            CouchDbSettings settings,
            Selection selection,
            SourceMessages reporting,
            Position start,
            boolean mayVanish,
            Consumer<DatabaseInfo> aboutToRead) {
        this.database = database;
        this.settings = settings;
        this.reporting = reporting;
        this.position = start;
        this.mayVanish = mayVanish;
        this.aboutToRead = aboutToRead;
        this.changes = new SelectedChanges(database, settings, selection);
        this.history = new RestoreDetector(database);
        this.purges = new Purges(database, reporting);
    }

    @Override
    public ChangePage next(int limit, boolean wait) throws InterruptedException {
        try {
            ChangePage page = null;
            DatabaseInfo info = lastInfo;
            if (info == null || idle || System.nanoTime() - infoNanos >= INFO_INTERVAL_NANOS) {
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
            needsWitness |= idle;
            position = page.to();
            mayVanish = true;
            return page;
        } catch (ServerException e) {
            lastInfo = null;
            boolean missing = e.remedy() == ServerException.Remedy.SET_ASIDE;
            throw missing && (!mayVanish || settings.hasOneDatabase())
                    ? ServerException.fatal(String.valueOf(e.getMessage()))
                    : e;
        }
    }

    /** Returns a page if something other than the feed moves the position. */
    private @Nullable ChangePage check(DatabaseInfo info) throws InterruptedException {
        if (position.seq().equals(Seqs.NOW)) {
            return jump(Position.of(info.updateSeq()));
        }
        boolean askWitness =
                lastInfo == null || (needsWitness && System.nanoTime() - witnessNanos >= WITNESS_INTERVAL_NANOS);
        Optional<String> loss = loss(position, info, askWitness);
        if (loss.isPresent()) {
            return replaced(loss.get());
        }
        position = RestoreDetector.withInstance(position, info);
        return purges.next(position, info, idle || lastInfo == null);
    }

    private Optional<String> loss(Position from, DatabaseInfo info, boolean askWitness) throws InterruptedException {
        if (askWitness) {
            needsWitness = false;
            witnessNanos = System.nanoTime();
        }
        return history.loss(from, info, askWitness);
    }

    private ChangePage read(int limit, boolean wait, DatabaseInfo info) throws InterruptedException {
        String fingerprint = Hashing.sha256()
                .hashString(changes.fingerprint() + includes(), UTF_8)
                .toString()
                .substring(0, 16);
        if (!fingerprint.equals(requireNonNullElse(position.mark(SELECTION), fingerprint))) {
            return reread("The selector, the ids, the view or what is included changed");
        }
        if (position.mark(REPAIRING) != null) {
            return reread("A repair was cut short");
        }
        boolean designDocs = settings.flag(CouchDbSettings.DESIGN_DOCS);
        Position from = Purges.noted(designDocs ? position.with(DESIGN_DOCS, "true") : position)
                .with(SELECTION, fingerprint);
        ChangePage page = changes.read(from, limit, wait);
        boolean replay = isReplay(page);
        // The witness is about to be replaced, so this is its last chance to tell of a loss.
        if (replay || (needsWitness && !page.changes().isEmpty())) {
            Optional<String> loss = loss(from, replay ? database.info() : info, true);
            if (loss.isPresent()) {
                return replaced(loss.get());
            }
        }
        purges.sent(page.changes());
        Position to = replay ? countReplay(RestoreDetector.withWitness(page)) : RestoreDetector.withWitness(page);
        List<Change> wanted = designDocs ? page.changes() : withoutDesignDocs(page.changes(), from);
        String swept = from.mark(SWEPT);
        if (page.caughtUp() && swept != null) {
            return new ChangePage(database.name(), from, to.at(swept).with(SWEPT, null), wanted, false, 0);
        }
        // A replica that is behind can bring, at any later time, a document that another has sent under the old
        // settings.
        if (page.caughtUp() && !info.hasReplicas()) {
            to = to.with(SelectedChanges.REREADING, null).with(DESIGN_DOCS, designDocs ? "true" : null);
        }
        return new ChangePage(database.name(), from, to, wanted, page.caughtUp(), page.pending());
    }

    private List<Boolean> includes() {
        return Stream.of(CouchDbSettings.ATTACHMENTS, CouchDbSettings.CONFLICTS, CouchDbSettings.DESIGN_DOCS)
                .map(settings::flag)
                .toList();
    }

    private static List<Change> withoutDesignDocs(List<Change> changes, Position from) {
        List<Change> kept = new ArrayList<>(changes.size());
        for (Change change : changes) {
            if (!change.id().startsWith("_design/")) {
                kept.add(change);
            } else if (from.mark(DESIGN_DOCS) != null) {
                kept.add(change.withJson(null));
            }
        }
        return kept;
    }

    /** Each new change moves a shard's counter by at least one. */
    private static boolean isReplay(ChangePage page) {
        long documents =
                page.changes().stream().filter(change -> change.json() != null).count();
        return documents
                > Seqs.counter(page.to().seq()) - Seqs.counter(page.from().seq());
    }

    private Position countReplay(Position to) {
        long replays = Seqs.counter(Strings.nullToEmpty(to.mark(Position.REPLAYS))) + 1;
        reporting
                .warnings()
                .accept("CouchDB is sending changes of " + database + " again, as it does after a failover."
                        + " No change is lost (replay " + replays + ").");
        return to.with(Position.REPLAYS, Long.toString(replays));
    }

    private ChangePage replaced(String loss) {
        String what = "The database " + database + " " + loss + ", so the copy may hold documents that it does not. ";
        if (settings.failsWhenReplaced()) {
            throw ServerException.fatal(what + reporting.reload());
        }
        reporting.warnings().accept(what + "It is read again from the beginning.");
        return jump(Position.of(Seqs.BEGINNING).with(SelectedChanges.REREADING, "true"));
    }

    private ChangePage reread(String cause) {
        reporting.warnings().accept(cause + ", so " + database + " is read again.");
        return jump(position.at(Seqs.BEGINNING)
                .with(SELECTION, null)
                .with(REPAIRING, null)
                .with(SWEPT, null)
                .with(SelectedChanges.REREADING, "true"));
    }

    private ChangePage jump(Position to) {
        return new ChangePage(database.name(), position, to, List.of(), false, 0);
    }
}
