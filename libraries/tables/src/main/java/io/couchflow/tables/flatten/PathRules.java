// SPDX-License-Identifier: Apache-2.0
package io.couchflow.tables.flatten;

import io.couchflow.json.FieldPath;
import io.couchflow.tables.catalog.Kind;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The declarations and exclusions that apply at one path of a document, and below it.
 *
 * @param declaration that of the path itself
 * @param declaredBelow those of longer paths that begin with this one
 * @param excludedBelow the longer patterns whose first keys match this path
 * @param depth how many keys the path has
 */
record PathRules(
        @Nullable Declaration declaration,
        boolean isExcluded,
        List<Declaration> declaredBelow,
        List<FieldPath> excludedBelow,
        int depth) {
    static final PathRules EXCLUDE_ALL = of(List.of(), List.of(FieldPath.parsePattern("*")));

    private static final PathRules NONE = of(List.of(), List.of());

    static PathRules of(List<Declaration> declarations, List<FieldPath> exclusions) {
        return new PathRules(null, false, declarations, exclusions, 0);
    }

    PathRules at(String key) {
        if (declaredBelow.isEmpty() && excludedBelow.isEmpty()) {
            return NONE;
        }
        List<FieldPath> excluded = new ArrayList<>();
        for (FieldPath pattern : excludedBelow) {
            if (FieldPath.matches(pattern.keys().get(depth), key)) {
                if (pattern.keys().size() == depth + 1) {
                    return new PathRules(null, true, List.of(), List.of(), depth + 1);
                }
                excluded.add(pattern);
            }
        }
        Declaration own = null;
        List<Declaration> declared = new ArrayList<>();
        for (Declaration candidate : declaredBelow) {
            List<String> keys = candidate.path().keys();
            if (keys.get(depth).equals(key) && keys.size() == depth + 1) {
                own = candidate;
            } else if (keys.get(depth).equals(key)) {
                declared.add(candidate);
            }
        }
        return new PathRules(own, false, declared, excluded, depth + 1);
    }

    boolean excludesBelow() {
        return !excludedBelow.isEmpty();
    }

    @Nullable
    Kind declaredKind() {
        return declaration == null ? null : declaration.kind();
    }
}
