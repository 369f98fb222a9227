// SPDX-License-Identifier: Apache-2.0
package io.couchflow.cli.schema;

import static io.couchflow.cli.console.Console.count;
import static java.util.stream.Collectors.joining;

import io.couchflow.cli.console.Console;
import io.couchflow.copy.ExtraPaths;
import io.couchflow.copy.TableUsage;
import io.couchflow.json.Json;
import io.couchflow.tables.catalog.Route;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.stream.IntStream;

/** A table's profile as aligned text. */
final class ProfileText {
    private static final int MAX_EXTRA_PATHS = 10;
    private static final int MAX_PATH_CHARS = 70;

    private ProfileText() {}

    static List<String> of(Profile profile) {
        Route route = profile.table().route();
        String title = profile.table().name() + " (from " + route.source()
                + (route.value() == null ? "" : ", split value " + Json.quote(route.value())) + "): ";
        TableUsage usage = profile.usage();
        if (usage == null) {
            return List.of(Console.printable(title + "in the catalog, but not in the target"));
        }
        List<String> lines = new ArrayList<>(List.of(title + count(usage.rows(), "row")));
        lines.addAll(columns(usage));
        profile.drifts().forEach(drift -> lines.add("  Drifted: " + describe(drift)));
        if (usage.extra().rows() > 0) {
            lines.add("  In _extra: " + describe(usage.extra()));
        }
        if (usage.refused() > 0) {
            lines.add("  Drifted: " + count(usage.refused(), "document") + " did not fit the mapping. The text is in"
                    + " _json, and the cause in _refusal.");
        }
        return lines.stream().map(Console::printable).toList();
    }

    private static List<String> columns(TableUsage usage) {
        List<List<String>> cells = new ArrayList<>(List.of(List.of("column", "path", "kind", "filled", "")));
        for (TableUsage.Entry column : usage.columns()) {
            cells.add(List.of(
                    shown(column.name()),
                    shown(column.path().toString()),
                    column.kind(),
                    String.format(Locale.ROOT, "%,d", column.filled()),
                    share(column.filled(), usage.rows())));
        }
        Object[] widths = IntStream.range(0, 4)
                .mapToObj(i -> cells.stream()
                        .mapToInt(row -> row.get(i).length())
                        .max()
                        .orElseThrow())
                .toArray();
        String layout = String.format(Locale.ROOT, "  %%-%ds  %%-%ds  %%-%ds  %%%ds  %%4s", widths);
        return cells.stream()
                .map(row -> layout.formatted(row.toArray()).stripTrailing())
                .toList();
    }

    /** 100% means all, and 0% none. */
    private static String share(long filled, long rows) {
        if (rows == 0) {
            return "";
        }
        long percent = 100 * filled / rows;
        return percent == 0 && filled > 0 ? "<1%" : percent + "%";
    }

    private static String describe(Profile.Drift drift) {
        return shown(drift.path().toString()) + " is "
                + drift.columns().stream()
                        .map(column ->
                                column.kind() + " in " + column.name() + " (" + count(column.filled(), "row") + ")")
                        .collect(joining(", "))
                + (drift.alsoObject() ? ", and also an object." : ".");
    }

    private static String describe(ExtraPaths extra) {
        boolean more = extra.paths().size() > MAX_EXTRA_PATHS || extra.unlisted() > 0;
        return "values of " + count(extra.rows(), "row") + ", at "
                + extra.paths().stream()
                        .limit(MAX_EXTRA_PATHS)
                        .map(path -> String.format(Locale.ROOT, "%s (%,d)", shown(path.getKey()), path.getValue()))
                        .collect(joining(", "))
                + (more ? " and more." : ".");
    }

    private static String shown(String text) {
        return text.length() > MAX_PATH_CHARS ? text.substring(0, MAX_PATH_CHARS) + "..." : text;
    }
}
