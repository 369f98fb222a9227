// SPDX-License-Identifier: Apache-2.0
package io.couchflow.benchmarks;

import static java.util.stream.Collectors.joining;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** Prints what each round measures, and at the end the medians. */
final class Figures {
    /** A value, and the format that names it, such as {@code CPU %.1f s}. */
    record Figure(String format, double value) {}

    private final Map<String, Map<String, List<Double>>> byLabel = new LinkedHashMap<>();

    void add(String label, Figure... figures) {
        Map<String, List<Double>> all = byLabel.computeIfAbsent(label, none -> new LinkedHashMap<>());
        List<String> texts = new ArrayList<>();
        for (Figure figure : figures) {
            all.computeIfAbsent(figure.format(), none -> new ArrayList<>()).add(figure.value());
            texts.add(format(figure.format(), figure.value()));
        }
        Bench.print("%-44s %s", label, String.join("   ", texts));
    }

    void printMedians() {
        Bench.print("%nMedians, with the least and the greatest:");
        byLabel.forEach((label, all) -> Bench.print(
                "%-44s %s",
                label,
                all.entrySet().stream()
                        .map(figure -> median(figure.getKey(), figure.getValue()))
                        .collect(joining("   "))));
    }

    private static String median(String format, List<Double> values) {
        values.sort(null);
        String number = format.substring(format.indexOf('%'), format.indexOf('f', format.indexOf('%')) + 1);
        return format(
                format + " (" + number + " to " + number + ")",
                values.get(values.size() / 2),
                values.get(0),
                values.get(values.size() - 1));
    }

    private static String format(String format, Object... values) {
        return String.format(Locale.ROOT, format, values);
    }
}
