// SPDX-License-Identifier: Apache-2.0
package io.couchflow.tables.flatten;

import io.couchflow.errors.InputException;
import io.couchflow.json.Json;
import io.couchflow.settings.Spelling;
import io.couchflow.tables.catalog.Kind;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.apache.kafka.common.config.ConfigException;

/** What the user has said about columns. */
public record ColumnRules(
        List<Declaration> declarations, Redactor redactor, int limit, boolean asciiNames, SystemColumns system) {
    /** MySQL refuses a table of about 196 text columns. */
    public static final int DEFAULT_LIMIT = 180;

    public static final ColumnRules DEFAULT =
            new ColumnRules(List.of(), Redactor.NONE, DEFAULT_LIMIT, false, SystemColumns.NONE);

    public ColumnRules {
        for (Declaration declared : declarations) {
            Kind kind = declared.kind();
            if (kind != null
                    && !kind.equals(Kind.TEXT)
                    && kind.type() != Kind.Type.JSON
                    && redactor.masks(declared.path())) {
                throw new ConfigException(
                        "columns declares " + Json.quote(declared.path().toString()) + " as " + kind
                                + ", but mask turns it into text. Take it out of one of them.");
            }
        }
    }

    PathRules paths() {
        return PathRules.of(declarations);
    }

    public static List<Declaration> parseDeclarations(String text) {
        List<Declaration> declarations = Declaration.parseAll(text).toList();
        Set<Object> seen = new HashSet<>();
        for (Declaration declared : declarations) {
            if (!seen.add(declared.path()) || (declared.name() != null && !seen.add(Spelling.fold(declared.name())))) {
                throw new InputException(
                        "The path or the name of " + Json.quote(declared.path().toString()) + " is declared twice.");
            }
            if (Kind.MAP.equals(declared.kind())
                    && declarations.stream()
                            .anyMatch(other -> other.path().startsWith(declared.path())
                                    && !other.path().equals(declared.path()))) {
                throw new InputException(
                        Json.quote(declared.path().toString()) + " is a map, so nothing below it has a column."
                                + " Give its values their types in a metaschema.");
            }
        }
        return declarations;
    }
}
