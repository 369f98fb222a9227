// SPDX-License-Identifier: Apache-2.0
package io.couchflow.tables.flatten;

import io.couchflow.tables.catalog.Kind;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The declarations that apply at one path of a document, and below it.
 *
 * @param declaration that of the path itself
 * @param declaredBelow those of longer paths that begin with this one
 * @param depth how many keys the path has
 */
record PathRules(@Nullable Declaration declaration, List<Declaration> declaredBelow, int depth) {
    static final PathRules NONE = of(List.of());

    static PathRules of(List<Declaration> declarations) {
        return new PathRules(null, declarations, 0);
    }

    PathRules at(String key) {
        if (declaredBelow.isEmpty()) {
            return NONE;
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
        return new PathRules(own, declared, depth + 1);
    }

    /** Whether a declaration says that an object here is flattened, or needs it to be. */
    boolean flattens() {
        return !declaredBelow.isEmpty() || (declaration != null && declaration.isObject());
    }

    /** Whether the declarations leave it to an object's keys whether it is a map. */
    boolean mayBeMap() {
        return !flattens() && !Kind.JSON.equals(declaredKind());
    }

    @Nullable
    Kind declaredKind() {
        return declaration == null ? null : declaration.kind();
    }
}
