// SPDX-License-Identifier: Apache-2.0
package io.couchflow.copy.elastic;

import io.couchflow.tables.catalog.CatalogLog;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.LongStream;

/** The catalog as numbered records. Runs for different databases share it. */
final class ElasticCatalogLog implements CatalogLog {
    private static final String ENTRY = "entry";
    private static final int ENTRIES_PER_REQUEST = 1000;

    private final StateIndex state;
    private long end;

    ElasticCatalogLog(StateIndex state) {
        this.state = state;
    }

    /** Where another run has taken the next number, the claim is lost, and the catalog reads on and claims again. */
    @Override
    public void append(List<String> entries) {
        long ordinal = end;
        for (String entry : entries) {
            if (state.put(id(++ordinal), Map.of(ENTRY, entry), StateIndex.NEW).isEmpty()) {
                // The other run's entry may have yet to reach a replica.
                if (state.get(id(ordinal)).isEmpty()) {
                    throw state.conflict("the catalog");
                }
                return;
            }
        }
    }

    @Override
    public List<String> readNew() {
        List<String> entries = after(end);
        end += entries.size();
        return entries.stream().filter(entry -> !entry.isEmpty()).toList();
    }

    /** Empties the entries of some tables. The records stay, because another run counts on the numbers. */
    void erase(Set<String> tables) {
        long ordinal = 0;
        for (String entry : after(0)) {
            ordinal++;
            if (CatalogLog.isAbout(tables, entry)) {
                state.put(id(ordinal), Map.of(ENTRY, ""), null);
            }
        }
    }

    private List<String> after(long ordinal) {
        List<String> entries = new ArrayList<>();
        // Most calls find one entry or none.
        for (int wanted = 8; ; wanted = Math.min(wanted * 8, ENTRIES_PER_REQUEST)) {
            long first = ordinal + entries.size() + 1;
            List<StateIndex.Entry> found = state.getWhilePresent(LongStream.range(first, first + wanted)
                    .mapToObj(ElasticCatalogLog::id)
                    .toList());
            found.forEach(entry -> entries.add(entry.fields().text(ENTRY)));
            if (found.size() < wanted) {
                return entries;
            }
        }
    }

    private static String id(long ordinal) {
        return "catalog:" + ordinal;
    }
}
