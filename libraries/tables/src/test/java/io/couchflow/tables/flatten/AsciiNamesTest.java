// SPDX-License-Identifier: Apache-2.0
package io.couchflow.tables.flatten;

import static org.assertj.core.api.Assertions.assertThat;

import io.couchflow.json.FieldPath;
import io.couchflow.tables.catalog.Column;
import io.couchflow.tables.catalog.Identifiers;
import io.couchflow.tables.catalog.Kind;
import java.util.List;
import java.util.stream.IntStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.Chars;
import net.jqwik.api.constraints.Size;
import net.jqwik.api.constraints.StringLength;
import org.junit.jupiter.api.Test;

class AsciiNamesTest {
    @Property(tries = 300, seed = "1")
    void namesAreAsciiDistinctAndUnchangedByLaterColumns(
            @ForAll @Size(min = 1, max = 12)
                    List<@Chars({'i', 'í', 'd', 'ß', 's', 'и', '_', '1', '\u0301', 'ŀ'}) @StringLength(max = 14) String>
                            keys) {
        List<String> plain = keys.stream().map(ColumnDraft::plain).distinct().toList();
        List<Column> columns = IntStream.range(0, plain.size())
                .mapToObj(i -> new Column(i, plain.get(i), Column.Role.FIELD, FieldPath.NONE, Kind.TEXT))
                .toList();

        assertThat(AsciiNames.of(columns))
                .doesNotHaveDuplicates()
                .doesNotContain(Column.ID)
                .allMatch(name -> name.matches("[a-z_][a-z0-9_]{0,62}"))
                .startsWith(AsciiNames.of(columns.subList(0, (columns.size() + 1) / 2))
                        .toArray(String[]::new));
    }

    @Test
    void elasticsearchsOwnFieldsAreReserved() {
        assertThat(List.of("_source", "_primary_term"))
                .map(ColumnDraft::plain)
                .containsExactly("_source_", "_primary_term_");
    }

    @Test
    void noNameKeepsALetterThatMySqlRefuses() {
        assertThat(Identifiers.plain("名𠮷")).isEqualTo("名_");
    }
}
