// SPDX-License-Identifier: Apache-2.0
package io.couchflow.couchdb;

import static java.util.Objects.requireNonNullElse;

import io.couchflow.feed.Change;
import io.couchflow.feed.ChangePage;
import io.couchflow.feed.Position;
import io.couchflow.feed.SourceException;
import io.couchflow.feed.http.Allowance;
import io.couchflow.feed.http.ChangeRow;
import io.couchflow.feed.http.PageRequest;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The documents that match a filter.
 *
 * <p>A filtered feed is silent about a document that is deleted or stops matching. So a second cursor sweeps the ids
 * of all changes, and buries those that the filtered feed, read from the same place to its end, does not list. The
 * requests follow one another, so each record shows a state no older than the one before it. On a cluster the two cursors
 * may follow different copies of a shard, so what either shows is checked with the others.
 */
final class FilteredSelection implements Selection {
    static final String SWEPT = "swept";
    /** Each sweep reads the filtered feed to its end, so it takes on many ids at once. */
    private static final long MAX_SWEEP_BYTES = 64L << 20;

    private static final int MAX_IDS_PER_PAGE = 10_000;
    private static final Duration MAX_SILENCE = Duration.ofHours(6);

    private final RemoteDatabase database;
    private final Filter filter;
    private final Changes changes;
    private final Replicas replicas;
    /** Pages of ids and tombstones need not shrink with the documents. */
    private final int idsPerPage;

    private final Deque<Change> toBury = new ArrayDeque<>();

    private boolean matchesCaughtUp;
    private Duration extraSilence = Duration.ZERO;
    private @Nullable Sweep sweep;

    /** A sweep whose tombstones are being handed out. */
    private record Sweep(String start, String end, boolean last) {}

    FilteredSelection(RemoteDatabase database, CouchDbSettings settings, Filter filter) {
        this.database = database;
        this.filter = filter;
        this.replicas = new Replicas(database);
        this.changes = new Changes(database, settings);
        this.idsPerPage = Math.min(MAX_IDS_PER_PAGE, settings.feed().batchSize());
    }

    @Override
    public String fingerprint() {
        return filter.body();
    }

    /** The server sends nothing while it scans for matches, so a scan that ran out of time gets longer next time. */
    @Override
    public ChangePage read(Position from, PageRequest request) throws InterruptedException {
        Allowance patient = new Allowance(
                request.allowance().silence().plus(extraSilence),
                request.allowance().bytes());
        long start = System.nanoTime();
        try {
            ChangePage page = readPage(from, new PageRequest(request.limit(), request.hold(), patient));
            extraSilence = page.caughtUp() ? Duration.ZERO : extraSilence;
            return page;
        } catch (SourceException e) {
            if (System.nanoTime() - start >= patient.silence().toNanos() && extraSilence.compareTo(MAX_SILENCE) < 0) {
                extraSilence = extraSilence.plus(patient.silence());
            }
            throw e;
        }
    }

    private ChangePage readPage(Position from, PageRequest request) throws InterruptedException {
        String swept = requireNonNullElse(from.mark(SWEPT), from.seq());
        if (sweep == null || !sweep.start().equals(swept)) {
            toBury.clear();
            Allowance roomy = new Allowance(request.allowance().silence(), Allowance.MAX_BYTES);
            sweep = matchesCaughtUp ? sweep(from, swept, new PageRequest(idsPerPage, request.hold(), roomy)) : null;
        }
        if (sweep != null && toBury.size() > idsPerPage) {
            // By the time the last of them is out, the feed may have gone on.
            sweep = new Sweep(sweep.start(), sweep.end(), false);
            List<Change> some =
                    Stream.generate(toBury::remove).limit(idsPerPage).toList();
            return new ChangePage(database.name(), from, from.with(SWEPT, swept), some, false, toBury.size());
        }
        Changes.Page page = changes.matchingDocuments(filter, from.seq(), request);
        List<Change> sent = new ArrayList<>(toBury);
        List<Change> matches = page.rows().stream()
                .filter(row -> !row.deleted())
                .map(ChangeRow::change)
                .toList();
        sent.addAll(swept.equals(Seqs.BEGINNING) && sweep == null ? matches : replicas.current(matches));
        Position to = from.at(page.next()).with(SWEPT, sweep == null ? swept : sweep.end());
        boolean caughtUp = sweep != null && sweep.last() && page.last();
        matchesCaughtUp = page.last();
        sweep = null;
        return new ChangePage(database.name(), from, to, sent, caughtUp, page.pending());
    }

    private Sweep sweep(Position from, String start, PageRequest request) throws InterruptedException {
        Map<String, Change> suspects = new LinkedHashMap<>();
        boolean anyLive = false;
        long bytes = 0;
        Changes.Page page = null;
        while (page == null || (!page.last() && bytes < MAX_SWEEP_BYTES)) {
            page = page == null ? changes.ids(start, request) : changes.ids(page.next(), request.atOnce());
            Predicate<ChangeRow> maybeSent =
                    page.rows().isEmpty() ? row -> false : Selection.mayHaveBeenSent(database, from);
            for (ChangeRow row : page.rows()) {
                if (maybeSent.test(row) && (filter.allows(row.id()) || from.mark(REREADING) != null)) {
                    suspects.put(row.id(), row.tombstone());
                    bytes += row.change().bytes();
                    anyLive |= !row.deleted();
                }
            }
        }
        if (anyLive) {
            // A seq keeps to the copies that it was read from, but "0" does not.
            if (start.equals(Seqs.BEGINNING)) {
                replicas.awaitLag();
            }
            acquitMatches(start, request, suspects);
        }
        toBury.addAll(replicas.current(List.copyOf(suspects.values())));
        return new Sweep(start, page.next(), page.last());
    }

    private void acquitMatches(String start, PageRequest request, Map<String, Change> suspects)
            throws InterruptedException {
        Changes.Page page = null;
        while (page == null || (!page.last() && !suspects.isEmpty())) {
            page = changes.matchingIds(filter, page == null ? start : page.next(), request);
            page.rows().stream().filter(row -> !row.deleted()).forEach(row -> suspects.remove(row.id()));
        }
    }
}
