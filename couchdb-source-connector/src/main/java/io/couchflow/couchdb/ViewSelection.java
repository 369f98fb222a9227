// SPDX-License-Identifier: Apache-2.0
package io.couchflow.couchdb;

import static java.util.stream.Collectors.toSet;

import com.google.common.collect.Lists;
import io.couchflow.feed.Change;
import io.couchflow.feed.ChangePage;
import io.couchflow.feed.Position;
import io.couchflow.feed.http.ChangeRow;
import io.couchflow.feed.http.PageRequest;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * Each changed document's rows in a view. The feed says which documents changed, and the view is asked afterwards: key
 * by key for a few, and in one scan for a backlog.
 */
final class ViewSelection implements Selection {
    /** Looking up one key costs the server as much as scanning at least this many rows. */
    private static final int ROWS_PER_LOOKUP = 20;

    private static final int MAX_SCAN_IDS = 100_000;
    private static final int MAX_SCAN_PAGES = 100;

    private final RemoteDatabase database;
    private final ViewName name;
    private final RemoteView view;
    private final Changes changes;
    private final Replicas replicas;
    private int scanIds = MAX_SCAN_IDS;

    /** The pages whose rows a scan has found, and the seq at which the first of them starts. */
    private final Deque<Changes.Page> scanned = new ArrayDeque<>();

    private String scannedFrom = "";
    private Map<String, List<ViewRow>> scannedRows = Map.of();

    ViewSelection(RemoteDatabase database, CouchDbSettings settings, ViewName name) {
        this.database = database;
        this.name = name;
        this.replicas = new Replicas(database);
        this.view = new RemoteView(database, name);
        this.changes = new Changes(database, settings);
    }

    @Override
    public String fingerprint() throws InterruptedException {
        String definition = view.definition();
        view.checkDefinition();
        return name + definition;
    }

    @Override
    public ChangePage read(Position from, PageRequest request) throws InterruptedException {
        if (!scanned.isEmpty() && scannedFrom.equals(from.seq())) {
            return nextScanned(from);
        }
        scanned.clear();
        Changes.Page page = changes.ids(from.seq(), request);
        if (page.rows().isEmpty()) {
            return toPage(from, page, Map.of(), false);
        }
        // Any copy of a shard may answer for the view.
        replicas.awaitLag();
        RemoteView.Keys keys = view.keys(request.allowance());
        long backlog = Math.min(idsPerScan(request), page.rows().size() + page.pending());
        if (!keys.bySeq() && !page.last() && backlog * ROWS_PER_LOOKUP > keys.rows() && scan(page, request)) {
            return nextScanned(from);
        }
        Map<String, List<ViewRow>> rows =
                ViewLookups.rowsOf(view, keys, liveIds(page), from.seq(), page.next(), request.allowance());
        return toPage(from, page, rows, keys.bySeq());
    }

    /** Reads on from a page, and finds the rows of all those pages. Says whether they fitted in memory. */
    private boolean scan(Changes.Page first, PageRequest request) throws InterruptedException {
        Deque<Changes.Page> pages = new ArrayDeque<>(List.of(first));
        Set<String> ids = new HashSet<>(liveIds(first));
        for (int read = first.rows().size();
                !pages.getLast().last() && read < idsPerScan(request);
                read += request.limit()) {
            pages.add(changes.ids(pages.getLast().next(), request.atOnce()));
            ids.addAll(liveIds(pages.getLast()));
        }
        replicas.awaitLag();
        Optional<Map<String, List<ViewRow>>> rows = ViewScan.rowsOf(view, ids, request.allowance());
        if (rows.isEmpty()) {
            scanIds /= 4;
            return false;
        }
        scanned.addAll(pages);
        scannedRows = rows.get();
        return true;
    }

    private int idsPerScan(PageRequest request) {
        return Math.min(scanIds, MAX_SCAN_PAGES * request.limit());
    }

    /** Never caught up, since the feed was read a while ago. */
    private ChangePage nextScanned(Position from) throws InterruptedException {
        Changes.Page page = scanned.remove();
        Map<String, List<ViewRow>> rows = scannedRows;
        scannedFrom = page.next();
        scannedRows = scanned.isEmpty() ? Map.of() : rows;
        return toPage(from, new Changes.Page(page.rows(), page.next(), false, page.pending()), rows, false);
    }

    private ChangePage toPage(Position from, Changes.Page page, Map<String, List<ViewRow>> rows, boolean bySeq)
            throws InterruptedException {
        List<ChangeRow> silent =
                page.rows().stream().filter(row -> !rows.containsKey(row.id())).toList();
        Set<String> toBury = silent.isEmpty() ? Set.of() : toBury(silent, bySeq, from);
        List<Change> sent = new ArrayList<>();
        for (ChangeRow row : page.rows()) {
            List<ViewRow> emitted = rows.get(row.id());
            if (emitted != null) {
                sent.add(row.change().withJson(ViewRow.toJson(emitted)));
            } else if (toBury.contains(row.id())) {
                sent.add(row.tombstone());
            }
        }
        return new ChangePage(database.name(), from, from.at(page.next()), sent, page.last(), page.pending());
    }

    private Set<String> toBury(List<ChangeRow> silent, boolean bySeq, Position from) throws InterruptedException {
        List<ChangeRow> buried = silent.stream()
                .filter(Selection.mayHaveBeenSent(database, from))
                .toList();
        // Under _local_seq, the rows of a document that has changed again are further on, and so is its next change.
        Map<String, String> revisions = bySeq ? database.revisions(Lists.transform(buried, ChangeRow::id)) : Map.of();
        return buried.stream()
                .filter(row -> !revisions.containsKey(row.id())
                        || revisions.get(row.id()).equals(row.change().rev()))
                .map(ChangeRow::id)
                .collect(toSet());
    }

    private static Set<String> liveIds(Changes.Page page) {
        return page.rows().stream()
                .filter(row -> !row.deleted())
                .map(ChangeRow::id)
                .collect(toSet());
    }
}
