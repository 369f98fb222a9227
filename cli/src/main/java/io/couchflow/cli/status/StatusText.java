// SPDX-License-Identifier: Apache-2.0
package io.couchflow.cli.status;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import com.google.common.base.Ascii;
import io.couchflow.cli.console.Console;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** A status for a terminal. */
final class StatusText {
    private static final int MAX_OFFSETS = 20;
    private static final int MAX_OFFSET_CHARS = 24;

    private StatusText() {}

    static String of(Status status) {
        List<String> lines = new ArrayList<>();
        if (status.problem() != null) {
            lines.add(status.problem());
        } else if (status.connectors().isEmpty()) {
            lines.add("The worker at " + status.worker() + " has no connectors.");
        }
        for (Status.Entry connector : status.connectors()) {
            if (!lines.isEmpty()) {
                lines.add("");
            }
            lines.add(headline(connector));
            connector.causes().forEach(cause -> lines.add("  Cause: " + cause));
            if (connector.note() != null) {
                lines.add("  Not measured: " + connector.note());
            }
            lines.addAll(table(connector));
        }
        return lines.stream().map(Console::printable).collect(joining(System.lineSeparator()));
    }

    private static String headline(Status.Entry connector) {
        long running = connector.tasks().stream()
                .filter(task -> task.state().equals("RUNNING"))
                .count();
        String line = connector.name() + "  " + connector.state() + "  " + connector.type() + ", " + running + "/"
                + connector.tasks().size() + " tasks running";
        if (connector.behind() != null) {
            line += ", " + count(connector.behind(), connector.atLeast()) + " behind";
        }
        return connector.perSecond() == null
                ? line
                : line + String.format(Locale.ROOT, ", %,.1f/s", connector.perSecond());
    }

    /** Those furthest behind come first. */
    private static List<String> table(Status.Entry connector) {
        List<Status.Offset> shown = connector.offsets().stream()
                .sorted(Comparator.comparingLong(offset -> -requireNonNullElse(offset.behind(), 0L)))
                .limit(MAX_OFFSETS)
                .toList();
        if (shown.isEmpty()) {
            return List.of();
        }
        String heading = connector.type().equals("sink") ? "PARTITION" : "DATABASE";
        int width = shown.stream().mapToInt(offset -> offset.name().length()).reduce(heading.length(), Math::max);
        String row = "  %-" + width + "s  %12s  %s";
        List<String> lines = new ArrayList<>(List.of(row.formatted(heading, "BEHIND", "COMMITTED")));
        for (Status.Offset offset : shown) {
            String committed = Ascii.truncate(requireNonNullElse(offset.committed(), "none"), MAX_OFFSET_CHARS, "...");
            lines.add(row.formatted(offset.name(), count(offset.behind(), offset.atLeast()), committed));
        }
        if (shown.size() < connector.offsets().size()) {
            lines.add("  and " + (connector.offsets().size() - shown.size()) + " more, which --json lists");
        }
        return lines;
    }

    private static String count(@Nullable Long behind, boolean atLeast) {
        return behind == null ? "?" : String.format(Locale.ROOT, "%,d%s", behind, atLeast ? "+" : "");
    }
}
