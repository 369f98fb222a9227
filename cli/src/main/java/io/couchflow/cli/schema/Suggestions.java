// SPDX-License-Identifier: Apache-2.0
package io.couchflow.cli.schema;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toSet;

import io.couchflow.cli.console.Console;
import io.couchflow.copy.Checkpoint;
import io.couchflow.copy.Destination;
import io.couchflow.copy.TableUsage;
import io.couchflow.copy.TargetReader;
import io.couchflow.json.FieldPath;
import io.couchflow.tables.TableSettings;
import io.couchflow.tables.catalog.Element;
import io.couchflow.tables.catalog.Kind;
import io.couchflow.tables.flatten.ColumnRules;
import io.couchflow.tables.flatten.DataKeys;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/** Finds declarations that would suit a copy's values. A declaration holds for every table, so all are taken together. */
final class Suggestions {
    /** An object with fewer keys is no map, unless its keys themselves say so. */
    private static final int MANY_KEYS = 20;

    record Suggestion(FieldPath path, String type, String reason) {
        String declaration() {
            return path + ":" + type;
        }
    }

    private final Map<FieldPath, ValueSample> samples = new LinkedHashMap<>();
    private final Set<FieldPath> maps = new LinkedHashSet<>();
    private final Set<FieldPath> declared = new HashSet<>();

    Suggestions(TargetReader reader, List<Profile> profiles) {
        Set<String> sources = profiles.stream()
                .map(profile -> profile.table().route().source())
                .collect(toSet());
        for (Checkpoint checkpoint : reader.checkpoints(sources).values()) {
            ColumnRules.parseDeclarations(checkpoint.shape().settings().getOrDefault(TableSettings.COLUMNS, ""))
                    .forEach(declaration -> declared.add(declaration.path()));
        }
        for (Profile profile : profiles) {
            TableUsage usage = profile.usage();
            if (usage != null && !profile.table().columns().isEmpty()) {
                // A stock sink's tables show a declaration only by its kind.
                profile.table().columns().stream()
                        .filter(column -> List.of(Kind.Type.DATE, Kind.Type.TIMESTAMP, Kind.Type.DECIMAL)
                                .contains(column.kind().type()))
                        .forEach(column -> declared.add(column.path()));
                reader.sample(
                        profile.table(),
                        (column, text) -> samples.computeIfAbsent(column.path(), path -> new ValueSample())
                                .add(column.kind(), text));
                findMaps(usage);
            }
        }
    }

    /** Besides those that a new table would find: objects of many keys, of which a row has few or which overflow. */
    private void findMaps(TableUsage usage) {
        Map<FieldPath, Map<String, Long>> rowsByKey = new LinkedHashMap<>();
        for (TableUsage.Entry column : usage.columns()) {
            List<String> keys = column.path().keys();
            for (int depth = 1; depth < Math.min(keys.size(), Element.MAX_KEYS); depth++) {
                rowsByKey
                        .computeIfAbsent(new FieldPath(keys.subList(0, depth)), path -> new HashMap<>())
                        .merge(keys.get(depth), column.filled(), Math::max);
            }
        }
        List<Map.Entry<String, Long>> overflow = usage.extra().paths();
        rowsByKey.forEach((object, keys) -> {
            boolean isSparse = keys.values().stream().allMatch(rows -> 5 * rows <= usage.rows());
            if (DataKeys.makeAMap(keys.keySet(), false)
                    || (keys.size() >= MANY_KEYS
                            && (isSparse
                                    || overflow.stream()
                                            .anyMatch(path -> path.getKey().startsWith(object + "."))))) {
                maps.add(object);
            }
        });
    }

    List<Suggestion> all() {
        List<FieldPath> free = maps.stream()
                .filter(map -> declared.stream().noneMatch(path -> path.startsWith(map)))
                .toList();
        return Stream.concat(
                        free.stream().map(map -> new Suggestion(map, "map", "keys that are data")),
                        samples.entrySet().stream().flatMap(path -> path.getValue().suggestion(path.getKey()).stream()))
                .filter(found -> !declared.contains(found.path()) && canBeDeclared(found))
                .filter(found -> free.stream()
                        .noneMatch(map -> found.path().startsWith(map)
                                && (!found.path().equals(map) || !found.type().equals("map"))))
                .toList();
    }

    /** A setting has no way to write an empty key, or one with spaces at its ends. */
    private static boolean canBeDeclared(Suggestion suggestion) {
        return suggestion.path().keys().stream()
                .allMatch(key -> !key.isEmpty()
                        && !key.endsWith("\\")
                        && key.equals(Console.printable(key).strip()));
    }

    static List<String> describe(List<Suggestion> suggestions) {
        List<String> lines = new ArrayList<>(List.of("Suggested declarations:"));
        suggestions.forEach(found -> lines.add("  " + found.declaration() + "  (" + found.reason() + ")"));
        lines.add("To apply them, add this to the copy's options, for couchflow reload and from then on:");
        lines.add("  --set "
                + Destination.forShell(suggestions.stream()
                        .map(Suggestion::declaration)
                        .collect(joining(",", TableSettings.COLUMNS + "=", ""))));
        return lines;
    }
}
