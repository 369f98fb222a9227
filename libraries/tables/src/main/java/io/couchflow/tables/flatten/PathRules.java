// SPDX-License-Identifier: Apache-2.0
package io.couchflow.tables.flatten;

import io.couchflow.json.FieldPath;
import io.couchflow.tables.catalog.Kind;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The declarations and exclusions that apply at one place in a document, and below it. */
final class PathRules {
    private static final PathRules NONE = new PathRules();
    private static final PathRules EXCLUDED = new PathRules();

    static final PathRules EXCLUDE_ALL = new PathRules(Map.of(), List.of(List.of("*")), null);

    private final Map<String, PathRules> declaredBelow;
    private final List<List<String>> exclusions;
    private final @Nullable Declaration declaration;

    private PathRules() {
        this(Map.of(), List.of(), null);
    }

    private PathRules(
            Map<String, PathRules> declaredBelow, List<List<String>> exclusions, @Nullable Declaration declaration) {
        this.declaredBelow = declaredBelow;
        this.exclusions = exclusions;
        this.declaration = declaration;
    }

    static PathRules of(List<Declaration> declarations, List<FieldPath> exclusions) {
        return new PathRules(
                tree(declarations, 0).declaredBelow,
                exclusions.stream().map(FieldPath::keys).toList(),
                null);
    }

    private static PathRules tree(List<Declaration> declarations, int depth) {
        Map<String, List<Declaration>> groups = new HashMap<>();
        Declaration here = null;
        for (Declaration declaration : declarations) {
            List<String> keys = declaration.path().keys();
            if (keys.size() > depth) {
                groups.computeIfAbsent(keys.get(depth), key -> new ArrayList<>())
                        .add(declaration);
            } else {
                here = declaration;
            }
        }
        Map<String, PathRules> below = new HashMap<>();
        groups.forEach((key, group) -> below.put(key, tree(group, depth + 1)));
        return new PathRules(below, List.of(), here);
    }

    PathRules at(String key) {
        PathRules declared = declaredBelow.isEmpty() ? NONE : declaredBelow.getOrDefault(key, NONE);
        if (exclusions.isEmpty()) {
            return declared;
        }
        List<List<String>> below = new ArrayList<>();
        for (List<String> exclusion : exclusions) {
            if (FieldPath.matches(exclusion.get(0), key)) {
                if (exclusion.size() == 1) {
                    return EXCLUDED;
                }
                below.add(exclusion.subList(1, exclusion.size()));
            }
        }
        return below.isEmpty() ? declared : new PathRules(declared.declaredBelow, below, declared.declaration);
    }

    boolean isExcluded() {
        return this == EXCLUDED;
    }

    boolean excludesBelow() {
        return !exclusions.isEmpty();
    }

    @Nullable
    Declaration declaration() {
        return declaration;
    }

    @Nullable
    Kind declaredKind() {
        return declaration == null ? null : declaration.kind();
    }
}
