// SPDX-License-Identifier: Apache-2.0
package io.couchflow.couchdb;

import static java.util.stream.Collectors.joining;

import com.google.common.collect.Lists;
import io.couchflow.feed.http.Allowance;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;

/** Asks a view for the rows of some documents, key by key. */
final class ViewLookups {
    /** The view's collation takes no two such ids for equal, as it does with accents and control characters. */
    private static final Pattern PRINTABLE_ASCII = Pattern.compile("[ -~]*");

    /** A query, and the documents whose rows are taken from its result. */
    private record Lookup(String query, Set<String> ids) {}

    private ViewLookups() {}

    /** The rows of documents that changed between two seqs, by id. */
    static Map<String, List<ViewRow>> rowsOf(
            RemoteView view, RemoteView.Keys keys, Set<String> ids, String after, String last, Allowance allowance)
            throws InterruptedException {
        List<Lookup> lookups = keys.bySeq() ? bySeq(keys, ids, after, last) : byId(keys, ids);
        Map<String, List<ViewRow>> rows = new HashMap<>();
        List<RemoteView.Result> results = view.query(Lists.transform(lookups, Lookup::query), allowance);
        for (int i = 0; i < lookups.size(); i++) {
            for (ViewRow row : results.get(i).rows()) {
                if (!keys.bySeq()) {
                    view.checkKeyedById(row);
                }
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
                    lookups.add(new Lookup(range(ViewRow.literal(id), ViewRow.literal(id)), Set.of(id)));
                }
            }
            String list = batch.stream().map(ViewRow::literal).collect(joining(",", "[", "]"));
            lookups.add(new Lookup("\"sorted\":false,\"keys\":" + list, new HashSet<>(batch)));
        }
        if (keys.arrays()) {
            ids.forEach(
                    id -> lookups.add(new Lookup(arrayRange(ViewRow.literal(id), ViewRow.literal(id)), Set.of(id))));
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
}
