// SPDX-License-Identifier: Apache-2.0
package io.couchflow.tables.flatten;

import com.google.common.base.CharMatcher;
import io.couchflow.settings.Spelling;
import io.couchflow.tables.catalog.Column;
import io.couchflow.tables.catalog.Identifiers;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;

/** Column names that Avro and BigQuery take. */
public final class AsciiNames {
    private static final Pattern RESERVED_BY_BIGQUERY =
            Pattern.compile("_(table_|file_|partition|row_timestamp|_root__|colidentifier|change_).*");

    private AsciiNames() {}

    /**
     * The names of a table's columns. They differ from the catalog's only where a task without the rule claimed the
     * column. Each depends on the columns before it alone, so it never changes.
     */
    public static List<String> of(List<Column> columns) {
        Set<String> taken = new HashSet<>();
        List<String> names = new ArrayList<>();
        for (Column column : columns) {
            String stem = spell(column.name());
            String name = Identifiers.unique(
                    stem.equals(column.name()) ? stem : ColumnDraft.plain(stem),
                    "",
                    Identifiers.MAX_BYTES,
                    column.name(),
                    taken::contains);
            taken.add(name);
            names.add(name);
        }
        return names;
    }

    /** Drops accents, and writes the letters of other scripts by their codes: {@code u0438}. */
    static String spell(String plainName) {
        StringBuilder ascii = new StringBuilder();
        for (char c :
                (CharMatcher.ascii().matchesAllOf(plainName) ? plainName : Spelling.fold(plainName)).toCharArray()) {
            ascii.append(c < 0x80 ? String.valueOf(c) : "u%04x".formatted((int) c));
        }
        String name = Identifiers.plain(ascii.toString());
        return RESERVED_BY_BIGQUERY.matcher(name).matches() ? "_" + name : name;
    }
}
