// SPDX-License-Identifier: Apache-2.0
package io.couchflow.tables.routing;

import static org.assertj.core.api.Assertions.assertThat;

import io.couchflow.tables.catalog.Catalog;
import io.couchflow.tables.catalog.MemoryCatalogLog;
import io.couchflow.tables.catalog.Route;
import io.couchflow.tables.catalog.Table;
import io.couchflow.tables.catalog.TableNames;
import java.util.HashMap;
import java.util.Map;
import java.util.Random;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;

class TableIndexTest {
    private final Catalog catalog = new Catalog(new MemoryCatalogLog(), TableNames.LOCAL);

    @Property(tries = 5, seed = "1")
    void itIsAMapThatTakesNoNewKeyOnceFull(@ForAll long seed) {
        Random random = new Random(seed);
        TableIndex index = new TableIndex(4096);
        Map<Fingerprint, Table> expected = new HashMap<>();
        for (int i = 0; i < 10_000; i++) {
            Fingerprint document = Fingerprint.of("shop", "d" + random.nextInt(5000));
            Table table = random.nextInt(5) == 0 ? null : catalog.table(Route.of("shop", "t" + random.nextInt(5)));
            assertThat(index.has(document)).isEqualTo(expected.containsKey(document));
            assertThat(index.get(document)).isSameAs(expected.get(document));
            index.put(document, table);
            if (expected.size() < 3072 || expected.containsKey(document)) {
                expected.put(document, table);
            }
        }
        assertThat(index.isFull()).isTrue();
        index.clear();
        assertThat(expected.keySet()).noneMatch(index::has);
    }

    @Test
    void aSourceAndAnIdDoNotRunTogether() {
        assertThat(Fingerprint.of("a/b", "c")).isNotEqualTo(Fingerprint.of("a", "/bc"));
    }
}
