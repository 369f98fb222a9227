// SPDX-License-Identifier: Apache-2.0
package io.couchflow.cli.status;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import com.google.common.base.Ascii;
import com.google.common.collect.Maps;
import io.couchflow.cli.console.Console;
import io.couchflow.feed.health.Status;
import io.couchflow.feed.health.Verdict;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A status for a terminal. */
final class StatusText {
    private static final int MAX_OFFSETS = 20;
    private static final int MAX_OFFSET_CHARS = 24;

    private final long time;
    private final List<String> lines = new ArrayList<>();

    private StatusText(long time) {
        this.time = time;
    }

    static String of(Status status) {
        StatusText text = new StatusText(status.time());
        text.add(status);
        return text.lines.stream().map(Console::printable).collect(joining(System.lineSeparator()));
    }

    private void add(Status status) {
        lines.add(status.worker() + "  " + headline(status.verdict()));
        if (status.problem() != null || status.connectors().isEmpty()) {
            explain(status.verdict(), List.of());
        }
        Map<String, Status.Entry> connectors = Maps.uniqueIndex(status.connectors(), Status.Entry::name);
        for (Status.Pipeline pipeline : status.pipelines()) {
            Long current = pipeline.currentAsOf();
            lines.add("");
            lines.add("== " + String.join(" > ", pipeline.connectors()) + ": the data "
                    + (current == null ? "is of unknown age" : "is at most " + age(current) + " old"));
            pipeline.connectors().forEach(name -> add(requireNonNull(connectors.get(name))));
        }
    }

    private void add(Status.Entry connector) {
        long running = connector.tasks().stream()
                .filter(task -> task.state().equals("RUNNING"))
                .count();
        String line = connector.name() + "  " + headline(connector.verdict()) + "  " + connector.type();
        if (!connector.tasks().isEmpty()) {
            line += ", " + running + "/" + connector.tasks().size() + " tasks running";
        }
        if (connector.lastMeasured() != null) {
            line += ", " + lag(connector.lastMeasured(), " behind");
        }
        if (connector.perSecond() != null) {
            line += String.format(Locale.ROOT, ", %,.1f/s", connector.perSecond());
        }
        lines.add(line);
        explain(connector.verdict(), connector.causes());
        String note = connector.note();
        if (note != null && !note.equals(connector.verdict().cause())) {
            lines.add("  Not measured: " + note);
        }
        addTable(connector);
    }

    private void explain(Verdict verdict, List<String> causes) {
        if (causes.isEmpty() && verdict.cause() != null) {
            lines.add("  Cause: " + verdict.cause());
        }
        causes.forEach(cause -> lines.add("  Cause: " + cause));
        if (verdict.remedy() != null) {
            lines.add("  Remedy: " + verdict.remedy());
        }
    }

    /** The worst come first, and among those the furthest behind. */
    private void addTable(Status.Entry connector) {
        List<Status.Offset> shown = connector.offsets().stream()
                .sorted(Comparator.comparing(
                                (Status.Offset offset) -> offset.verdict().health())
                        .thenComparingLong(offset -> requireNonNullElse(offset.behind(), 0L))
                        .reversed())
                .limit(MAX_OFFSETS)
                .toList();
        if (shown.isEmpty()) {
            return;
        }
        String heading = connector.type().equals("sink") ? "PARTITION" : "DATABASE";
        int width = shown.stream().mapToInt(offset -> offset.name().length()).reduce(heading.length(), Math::max);
        String row = "  %-" + width + "s  %-11s  %16s  %s";
        lines.add(row.formatted(heading, "VERDICT", "BEHIND", "COMMITTED"));
        for (Status.Offset offset : shown) {
            String committed = requireNonNullElse(offset.committed(), offset.position() == null ? "?" : "none");
            lines.add(row.formatted(
                    offset.name(),
                    offset.verdict().health().label(),
                    lag(offset.lastMeasured(), ""),
                    Ascii.truncate(committed, MAX_OFFSET_CHARS, "...")));
            String cause = offset.verdict().cause();
            if (cause != null && !cause.equals(connector.verdict().cause())) {
                lines.add("    " + cause);
            }
        }
        if (shown.size() < connector.offsets().size()) {
            lines.add("  and " + (connector.offsets().size() - shown.size()) + " more, which --json lists");
        }
    }

    /** One poll cannot tell since when. */
    private String headline(Verdict verdict) {
        return verdict.health().label().toUpperCase(Locale.ROOT)
                + (verdict.since() < time ? " for " + age(verdict.since()) : "");
    }

    private String lag(Status.@Nullable Measurement last, String unit) {
        if (last == null) {
            return "?";
        }
        return String.format(Locale.ROOT, "%,d%s%s", last.behind(), last.atLeast() ? "+" : "", unit)
                + (last.time() < time ? " (" + age(last.time()) + " ago)" : "");
    }

    private String age(long then) {
        Duration age = Duration.ofMillis(Math.max(1, time - then) + 999);
        if (age.toMinutes() < 2) {
            return age.toSeconds() + " s";
        }
        return age.toHours() < 2 ? age.toMinutes() + " min" : age.toHours() + " h";
    }
}
