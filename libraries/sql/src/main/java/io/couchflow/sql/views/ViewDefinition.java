// SPDX-License-Identifier: Apache-2.0
package io.couchflow.sql.views;

import io.couchflow.json.FieldPath;
import io.couchflow.tables.flatten.DeclaredType;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** One table of a metaschema. Only {@link MetaschemaReader} changes it. */
final class ViewDefinition {
    /** A value, with its place in the file. */
    record Located<T>(T value, String place) {
        String mistake(String fault) {
            return place + ": " + fault;
        }
    }

    /**
     * @param table a table of the metaschema, or else a split value
     * @param on the path in that table whose value must be equal, or null for its id
     */
    record Join(Located<String> table, @Nullable Located<FieldPath> on) {}

    /** A table as it is. */
    static final ViewDefinition PLAIN = new ViewDefinition(new Located<>("", ""));

    final Located<String> name;
    final List<Located<FieldPath>> include = new ArrayList<>();
    final List<Located<FieldPath>> exclude = new ArrayList<>();
    final Map<FieldPath, Located<String>> rename = new LinkedHashMap<>();
    final Map<FieldPath, Located<DeclaredType>> types = new LinkedHashMap<>();
    final Map<FieldPath, Join> joins = new LinkedHashMap<>();
    /** The values that each path may have, as {@link WhereClause} takes them. */
    final Map<FieldPath, Located<List<Object>>> where = new LinkedHashMap<>();
    /** The split value, or null for the base table. */
    @Nullable
    Located<String> from;

    @Nullable
    Located<FieldPath> member;

    ViewDefinition(Located<String> name) {
        this.name = name;
    }

    @Nullable
    String splitValue() {
        return from == null ? null : from.value();
    }

    /** The id, the mark of a kept row, and what is renamed, typed or joined, need no {@code include}. */
    boolean shows(FieldPath path) {
        return !covers(exclude, path)
                && (include.isEmpty()
                        || covers(include, path)
                        || path.equals(SiblingColumns.ID)
                        || path.equals(SiblingColumns.DELETED)
                        || rename.keySet().stream().anyMatch(path::startsWith)
                        || types.containsKey(path)
                        || joins.containsKey(path));
    }

    /** The name that a path has from the longest start of it that is renamed. */
    Optional<String> newName(FieldPath path) {
        List<String> keys = path.keys();
        return rename.entrySet().stream()
                .filter(entry -> path.startsWith(entry.getKey()))
                .max(Comparator.comparing(entry -> entry.getKey().keys().size()))
                .map(entry -> ElementFields.nameBelow(
                        entry.getValue().value(),
                        keys.subList(entry.getKey().keys().size(), keys.size())));
    }

    private static boolean covers(List<Located<FieldPath>> patterns, FieldPath path) {
        return patterns.stream().anyMatch(pattern -> pattern.value().covers(path));
    }
}
