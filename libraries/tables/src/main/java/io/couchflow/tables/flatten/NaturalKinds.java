// SPDX-License-Identifier: Apache-2.0
package io.couchflow.tables.flatten;

import io.couchflow.json.FieldPath;
import io.couchflow.tables.catalog.Kind;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Predicate;

/** What a {@link ColumnPlan} can find out about paths whose declaration or mask has been taken out. */
public record NaturalKinds(Predicate<FieldPath> wasDeclared, Function<FieldPath, Optional<Kind>> ofValues) {
    /** Then only a column's kind can show that it was declared. It is dropped, and its first value makes it anew. */
    public static final NaturalKinds UNKNOWN = new NaturalKinds(path -> false, path -> Optional.empty());

    /** Takes the earlier settings as text, and the kind that a path's values have by themselves. */
    public static NaturalKinds after(String columns, String masks, Function<FieldPath, Optional<Kind>> ofValues) {
        List<Declaration> declarations = ColumnRules.parseDeclarations(columns);
        Redactor redactor = new Redactor(List.of(), Redactor.parseMasks(masks), "");
        return new NaturalKinds(
                path -> redactor.masks(path)
                        || declarations.stream()
                                .anyMatch(declared -> declared.kind() != null
                                        && declared.path().equals(path)),
                ofValues);
    }
}
