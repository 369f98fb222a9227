// SPDX-License-Identifier: Apache-2.0
package io.couchflow.cli.verify;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import com.google.common.base.Ascii;
import com.google.common.base.Strings;
import io.couchflow.cli.console.Console;
import io.couchflow.copy.verify.Verification;
import io.couchflow.feed.reconcile.DocumentComparison;
import io.couchflow.feed.reconcile.Observation;
import io.couchflow.json.Json;
import io.couchflow.tables.flatten.RowDigest;
import java.io.PrintWriter;
import java.util.EnumMap;
import java.util.Locale;
import java.util.Map;
import java.util.TreeSet;

/** Counts what was compared, and lists the differences. */
final class DifferenceReport implements Verification.Listener {
    private static final int MAX_LISTED = 100;
    private static final int MAX_PATH_CHARS = 300;

    private final PrintWriter out;
    private final boolean listAll;
    private final TreeSet<String> first = new TreeSet<>();
    private final Map<DocumentComparison.Difference, Long> differences =
            new EnumMap<>(DocumentComparison.Difference.class);
    private long documents;
    private long unchecked;

    DifferenceReport(PrintWriter out, boolean listAll) {
        this.out = out;
        this.listAll = listAll;
    }

    @Override
    public void compared(DocumentComparison document) {
        documents += document.isLive() ? 1 : 0;
        unchecked += document.lacksRevision() && document.inSource().values().isEmpty() ? 1 : 0;
    }

    @Override
    public void differs(DocumentComparison document) {
        DocumentComparison.Difference difference = requireNonNull(document.difference());
        differences.merge(difference, 1L, Long::sum);
        String line = Strings.padEnd(difference.word(), 11, ' ') + document.database() + " "
                + Console.json(document.id()) + ": " + detail(document);
        if (listAll) {
            out.println(Console.printable(line));
        } else if (first.add(line) && first.size() > MAX_LISTED) {
            first.pollLast();
        }
    }

    private static String detail(DocumentComparison document) {
        if (document.difference() == DocumentComparison.Difference.ALTERED) {
            Observation row = document.rows().get(0);
            return row.table() + " differs in "
                    + Ascii.truncate(
                            String.join(
                                    ", ",
                                    RowDigest.differences(
                                            row.values(), document.inSource().values())),
                            MAX_PATH_CHARS,
                            "...");
        }
        String rows = document.rows().stream()
                .map(row -> row.table() + " has " + revision(row))
                .sorted()
                .collect(joining(", "));
        return "the source has " + (document.isLive() ? revision(document.inSource()) : "none")
                + (rows.isEmpty() ? "" : ", " + rows);
    }

    private static String revision(Observation observation) {
        return observation.rev().isEmpty()
                ? "no revision"
                : observation.rev().matches("[\\w-]{1,80}") ? observation.rev() : Json.quote(observation.rev());
    }

    boolean hasAltered() {
        return differences.containsKey(DocumentComparison.Difference.ALTERED);
    }

    boolean isClean() {
        return differences.isEmpty();
    }

    void summarize(boolean repaired) {
        first.forEach(line -> out.println(Console.printable(line)));
        long total = differences.values().stream().mapToLong(Long::longValue).sum();
        if (!listAll && total > first.size()) {
            out.println("... and " + number(total - first.size()) + " more, which --all lists.");
        }
        if (unchecked > 0) {
            out.println("Rows without a revision, of which only the presence was checked: " + number(unchecked) + ".");
        }
        String found = differences.entrySet().stream()
                .map(difference -> number(difference.getValue()) + " "
                        + difference.getKey().word())
                .collect(joining(", "));
        out.println("Compared " + Console.count(documents, "document") + ": "
                + (isClean() ? "no differences." : found + (repaired ? ". Repaired." : ".")));
    }

    private static String number(long count) {
        return String.format(Locale.ROOT, "%,d", count);
    }
}
