// SPDX-License-Identifier: Apache-2.0
package io.couchflow.couchdb;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toSet;

import com.google.common.collect.Lists;
import io.couchflow.feed.Change;
import io.couchflow.feed.ChangePage;
import io.couchflow.feed.Position;
import io.couchflow.feed.http.Allowance;
import io.couchflow.feed.http.ChangeRow;
import io.couchflow.feed.http.PageRequest;
import io.couchflow.tables.Json;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Each changed document's rows in a view. The feed says which documents changed, and the view is asked for those. */
final class ViewSelection implements Selection {
    /** Any copy of a shard may answer for the view, so the others get this long to take a write that the feed showed. */
    private static final Duration REPLICA_LAG = Duration.ofSeconds(2);

    /** The view's collation takes no two such ids for equal, as it does with accents and control characters. */
    private static final Pattern PRINTABLE_ASCII = Pattern.compile("[ -~]*");

    /** A query, and the documents whose rows are taken from its result. */
    private record Lookup(String query, Set<String> ids) {}

    private final RemoteDatabase database;
    private final ViewName name;
    private final RemoteView view;
    private final Changes changes;
    private @Nullable Boolean replicated;

    ViewSelection(RemoteDatabase database, CouchDbSettings settings, ViewName name) {
        this.database = database;
        this.name = name;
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
        Changes.Page page = changes.ids(from.seq(), request);
        List<ChangeRow> changed =
                page.rows().stream().filter(row -> !row.isDesign()).toList();
        List<Change> sent = changed.isEmpty() ? List.of() : lookUp(changed, from, page, request.allowance());
        return new ChangePage(database.name(), from, from.at(page.next()), sent, page.last(), page.pending());
    }

    private List<Change> lookUp(List<ChangeRow> changed, Position from, Changes.Page page, Allowance allowance)
            throws InterruptedException {
        if (replicated == null) {
            replicated = database.info().copies() > 1;
        }
        if (replicated) {
            Thread.sleep(REPLICA_LAG.toMillis());
        }
        RemoteView.Keys keys = view.keys(allowance);
        Set<String> live = changed.stream()
                .filter(row -> !row.deleted())
                .map(ChangeRow::id)
                .collect(toSet());
        Map<String, List<ViewRow>> rows =
                rowsOf(keys.bySeq() ? bySeq(keys, live, from.seq(), page.next()) : byId(keys, live), allowance);
        List<ChangeRow> silent =
                changed.stream().filter(row -> !rows.containsKey(row.id())).toList();
        Set<String> toBury = silent.isEmpty() ? Set.of() : toBury(silent, keys, from);
        List<Change> sent = new ArrayList<>();
        for (ChangeRow row : changed) {
            List<ViewRow> emitted = rows.get(row.id());
            if (emitted != null) {
                sent.add(row.change().withJson(ViewRow.toJson(emitted)));
            } else if (toBury.contains(row.id())) {
                sent.add(row.tombstone());
            }
        }
        return sent;
    }

    private Set<String> toBury(List<ChangeRow> silent, RemoteView.Keys keys, Position from)
            throws InterruptedException {
        List<ChangeRow> buried = silent.stream()
                .filter(Selection.mayHaveBeenSent(database, from))
                .toList();
        // Under _local_seq, the rows of a document that has changed again are further on, and so is its next change.
        Map<String, String> revisions =
                keys.bySeq() ? database.revisions(Lists.transform(buried, ChangeRow::id)) : Map.of();
        return buried.stream()
                .filter(row -> !revisions.containsKey(row.id())
                        || revisions.get(row.id()).equals(row.change().rev()))
                .map(ChangeRow::id)
                .collect(toSet());
    }

    private Map<String, List<ViewRow>> rowsOf(List<Lookup> lookups, Allowance allowance) throws InterruptedException {
        Map<String, List<ViewRow>> rows = new HashMap<>();
        List<List<ViewRow>> results = view.query(Lists.transform(lookups, Lookup::query), allowance);
        for (int i = 0; i < lookups.size(); i++) {
            for (ViewRow row : results.get(i)) {
                if (lookups.get(i).ids().contains(row.id())) {
                    rows.computeIfAbsent(row.id(), id -> new ArrayList<>(1)).add(row);
                }
            }
        }
        return rows;
    }

    private static List<Lookup> byId(RemoteView.Keys keys, Set<String> ids) {
        List<Lookup> lookups = new ArrayList<>();
        if (keys.plain()) {
            Set<String> batch = new TreeSet<>();
            for (String id : ids) {
                if (PRINTABLE_ASCII.matcher(id).matches()) {
                    batch.add(id);
                } else {
                    lookups.add(new Lookup(range(literal(id), literal(id)), Set.of(id)));
                }
            }
            String list = batch.stream().map(ViewSelection::literal).collect(joining(",", "[", "]"));
            lookups.add(new Lookup("\"sorted\":false,\"keys\":" + list, new HashSet<>(batch)));
        }
        if (keys.arrays()) {
            ids.forEach(id -> lookups.add(new Lookup(arrayRange(literal(id), literal(id)), Set.of(id))));
        }
        return lookups;
    }

    /** With one shard, the number in front of a seq is that shard's {@code _local_seq}. */
    private static List<Lookup> bySeq(RemoteView.Keys keys, Set<String> ids, String after, String last) {
        // After a replay the page starts before the seq that was asked for.
        boolean replay = Seqs.counter(last) - Seqs.counter(after) < ids.size();
        String low = Long.toString(replay ? 0 : Seqs.counter(after) + 1);
        String high = Long.toString(Seqs.counter(last));
        Lookup plain = new Lookup(range(low, high), ids);
        return keys.arrays() ? List.of(plain, new Lookup(arrayRange(low, high), ids)) : List.of(plain);
    }

    private static String range(String first, String last) {
        return "\"start_key\":" + first + ",\"end_key\":" + last;
    }

    /** Objects sort last, and among them those with the last key. */
    private static String arrayRange(String firstHead, String lastHead) {
        return range("[" + firstHead + "]", "[" + lastHead + ",{\"\\uffff\":{}}]");
    }

    private static String literal(String text) {
        return new String(Json.write(json -> json.writeString(text)), UTF_8);
    }
}
