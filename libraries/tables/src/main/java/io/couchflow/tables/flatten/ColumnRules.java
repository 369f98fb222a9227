// SPDX-License-Identifier: Apache-2.0
package io.couchflow.tables.flatten;

import io.couchflow.errors.InputException;
import io.couchflow.json.FieldPath;
import io.couchflow.json.Json;
import io.couchflow.settings.Spelling;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/** What the user has said about columns. */
public record ColumnRules(List<Declaration> declarations, List<FieldPath> exclusions, int limit, boolean asciiNames) {
    /** MySQL refuses a table of about 196 text columns. */
    public static final int DEFAULT_LIMIT = 180;

    public static final ColumnRules DEFAULT = new ColumnRules(List.of(), List.of(), DEFAULT_LIMIT, false);

    PathRules paths() {
        return PathRules.of(declarations, exclusions);
    }

    public static List<Declaration> parseDeclarations(String text) {
        List<Declaration> declarations = items(text).map(Declaration::parse).toList();
        Set<Object> seen = new HashSet<>();
        for (Declaration declared : declarations) {
            if (!seen.add(declared.path()) || (declared.name() != null && !seen.add(Spelling.fold(declared.name())))) {
                throw new InputException(
                        "The path or the name of " + Json.quote(declared.path().toString()) + " is declared twice.");
            }
        }
        return declarations;
    }

    public static List<FieldPath> parseExclusions(String text) {
        return items(text).map(FieldPath::parsePattern).toList();
    }

    private static Stream<String> items(String text) {
        return FieldPath.split(text, ',').stream().filter(item -> !item.isEmpty());
    }
}
