// SPDX-License-Identifier: Apache-2.0
package io.couchflow.cli.verify;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import com.google.common.base.Strings;
import io.couchflow.cli.Console;
import io.couchflow.json.Json;
import java.io.PrintWriter;
import java.util.EnumMap;
import java.util.Locale;
import java.util.Map;
import java.util.TreeSet;

/** Counts what was compared, and lists the differences. */
final class DifferenceReport {
    private static final int MAX_LISTED = 100;

    private final PrintWriter out;
    private final boolean listAll;
    private final TreeSet<String> first = new TreeSet<>();
    private final Map<DocumentComparison.Fault, Long> faults = new EnumMap<>(DocumentComparison.Fault.class);
    private long documents;
    private long unchecked;

    DifferenceReport(PrintWriter out, boolean listAll) {
        this.out = out;
        this.listAll = listAll;
    }

    void count(DocumentComparison dossier) {
        documents += dossier.isLive() ? 1 : 0;
        unchecked += dossier.lacksRevision() ? 1 : 0;
    }

    void list(DocumentComparison dossier) {
        DocumentComparison.Fault fault = requireNonNull(dossier.fault());
        faults.merge(fault, 1L, Long::sum);
        String line = Strings.padEnd(fault.word(), 11, ' ') + dossier.database() + " " + quote(dossier.id()) + ": "
                + detail(dossier);
        if (listAll) {
            out.println(Console.printable(line));
        } else if (first.add(line) && first.size() > MAX_LISTED) {
            first.pollLast();
        }
    }

    private static String detail(DocumentComparison dossier) {
        String rows = dossier.rows().stream()
                .map(row -> row.table() + " has " + revision(row))
                .sorted()
                .collect(joining(", "));
        return "the source has " + (dossier.isLive() ? revision(dossier.wanted()) : "none")
                + (rows.isEmpty() ? "" : ", " + rows);
    }

    private static String revision(Observation fact) {
        return fact.rev().isEmpty()
                ? "no revision"
                : fact.rev().matches("[\\w-]{1,80}") ? fact.rev() : Json.quote(fact.rev());
    }

    /** Whole, so that it can be looked up, and with everything escaped that a terminal would obey or hide. */
    private static String quote(String id) {
        return Console.printableJson(new String(Json.write(out -> out.writeString(id)), UTF_8));
    }

    boolean isClean() {
        return faults.isEmpty();
    }

    void summarize(boolean repaired) {
        first.forEach(line -> out.println(Console.printable(line)));
        long total = faults.values().stream().mapToLong(Long::longValue).sum();
        if (!listAll && total > first.size()) {
            out.println("... and " + number(total - first.size()) + " more, which --all lists.");
        }
        if (unchecked > 0) {
            out.println("Rows without a revision, of which only the presence was checked: " + number(unchecked) + ".");
        }
        String found = faults.entrySet().stream()
                .map(fault -> number(fault.getValue()) + " " + fault.getKey().word())
                .collect(joining(", "));
        out.println("Compared " + number(documents) + (documents == 1 ? " document: " : " documents: ")
                + (isClean() ? "no differences." : found + (repaired ? ". Repaired." : ".")));
    }

    private static String number(long count) {
        return String.format(Locale.ROOT, "%,d", count);
    }
}
