// SPDX-License-Identifier: Apache-2.0
package io.couchflow.tables.catalog;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.entry;

import io.couchflow.errors.InputException;
import io.couchflow.tables.flatten.FlattenFixture;
import java.math.BigDecimal;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CatalogTest {
    private final List<String> log = new ArrayList<>();

    private Catalog open(TableNames names) {
        return new Catalog(new MemoryCatalogLog(log), names);
    }

    @ParameterizedTest
    @CsvSource(textBlock = """
            LOCAL, month-54, , month54, month54
            LOCAL, shop, sales-Order, shop_salesorder, shop_salesorder
            LOCAL, shop, größe, shop_größe, shop_größe
            LOCAL, a/b+c$d(e)-f, , a_b_c_d_e_f, a_b_c_d_e_f
            LOCAL, sqlite, master, _sqlite_master, _sqlite_master
            LOCAL, couchflow, catalog, _couchflow_catalog, _couchflow_catalog
            CLUSTER, couch_shop, größe, couch_shop_gr__e, couch_shop_gr__e
            CLUSTER, couch.month-54, , couch_month54, couch.month-54
            CLUSTER, couch.month-54, 7.5, couch_month54_7_5, couch.month-54_7_5
            """)
    void namesATable(TableNames names, String source, String value, String name, String topic) {
        Table table = open(names).table(Route.of(source, value));
        assertThat(table.name()).isEqualTo(name);
        assertThat(table.topic()).isEqualTo(topic);
    }

    @Test
    void routesThatWouldShareANameOrATopicGetOthers() {
        Catalog catalog = open(TableNames.CLUSTER);
        List<Table> tables = Stream.of(
                        Route.of("shop", "order"),
                        Route.of("shop", "Order"),
                        Route.of("shop_order", null),
                        Route.of("a-b", null),
                        Route.of("ab", null),
                        Route.of("shop", "x".repeat(2_000_000)),
                        Route.of("shop", "x".repeat(2_000_001)))
                .map(catalog::table)
                .toList();
        assertThat(tables).extracting(Table::name).doesNotHaveDuplicates().allMatch(name -> name.matches("\\w{1,63}"));
        assertThat(tables)
                .extracting(Table::topic)
                .doesNotHaveDuplicates()
                .allMatch(name -> name.matches("[\\w-]{1,249}"));
        assertThat(log).allMatch(entry -> entry.length() < 2000);
    }

    @Test
    void aSinkFindsTheTableOfASourcesTopic() {
        Catalog sink = open(TableNames.CLUSTER);
        Table claimed = open(TableNames.CLUSTER).table(Route.of("month-54", "order"));
        assertThat(sink.tableOfTopic(claimed.topic()).name()).isEqualTo("month54_order");
    }

    @Test
    void databasesNeverShareATopic() {
        assertThat(TableNames.topic("couch.", "month-54")).isEqualTo("couch.month-54");
        assertThat(Stream.of(
                                "a/b",
                                "a+b",
                                "a_b",
                                "couchflow-heartbeats",
                                "couchflow-catalog",
                                "x".repeat(250),
                                "x".repeat(251))
                        .map(name -> TableNames.topic("", name)))
                .doesNotHaveDuplicates()
                .doesNotContain("couchflow-heartbeats", "couchflow-catalog")
                .allMatch(topic -> topic.matches("[\\w-]{1,249}"));
    }

    @Test
    void theLogsOrderDecidesBetweenClaimsMadeAtOnce() {
        FlattenFixture rival = new FlattenFixture(new MemoryCatalogLog(log), Map.of());
        rival.table();
        MemoryCatalogLog shared = new MemoryCatalogLog(log);
        Deque<String> rivalDocuments = new ArrayDeque<>(List.of("{'price':'n/a'}", "{'Name':1}"));
        CatalogLog overtaken = new CatalogLog() {
            @Override
            public void append(List<String> entries) {
                Optional.ofNullable(rivalDocuments.poll()).ifPresent(rival::put);
                shared.append(entries);
            }

            @Override
            public List<String> readNew() {
                return shared.readNew();
            }
        };
        FlattenFixture late = new FlattenFixture(overtaken, Map.of());

        assertThat(late.put("{'price':1,'name':'x'}")).hasSize(2).containsEntry("price__number", 1.0);
        rival.catalog.catchUp();
        assertThat(rival.table().columns())
                .isEqualTo(late.table().columns())
                .isEqualTo(new FlattenFixture(new MemoryCatalogLog(log), Map.of())
                        .table()
                        .columns());
    }

    @Test
    void readsAndWritesVersionOne() {
        List<String> stored = List.of("""
                {"version":1,"table":"db","topic":"db","source":"db","base":"db","value":null}""", """
                {"version":1,"table":"db","column":"a_b","position":0,"role":"field","kind":"decimal(2)","path":["a","b"]}""", """
                {"version":1,"table":"db","column":"_extra","position":1,"role":"extra","kind":"json","path":[]}""");
        Map<String, String> settings = Map.of("columns", "a.b:decimal(2)", "max.columns", "1");
        new FlattenFixture(new MemoryCatalogLog(log), settings).put("{'a':{'b':1},'c':2}");
        assertThat(log).isEqualTo(stored);
        assertThat(new FlattenFixture(new MemoryCatalogLog(stored), settings).put("{'a':{'b':1},'c':2}"))
                .containsExactly(entry("a_b", new BigDecimal("1.00")), entry("_extra", "{\"c\":2}"));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            {"version":2} | newer release
            {"version":1} | did not write
            hello | did not write
            """)
    void refusesAnEntryThatItCannotRead(String entry, String cause) {
        log.add(entry);
        assertThatThrownBy(() -> open(TableNames.LOCAL))
                .isInstanceOf(InputException.class)
                .hasMessageContaining(cause);
    }

    @Test
    void refusesASplitWithNoEndOfValues() {
        Catalog catalog = open(TableNames.LOCAL);
        IntStream.range(0, Catalog.MAX_TABLES_PER_SOURCE).forEach(i -> catalog.table(Route.of("db", "v" + i)));
        assertThatThrownBy(() -> catalog.table(Route.of("db", "one more")))
                .hasMessageContaining("more than 2000 values");
    }

    @Test
    void theFirstMaskKeyOfATableCountsUntilItIsCleared() {
        Catalog first = open(TableNames.CLUSTER);
        Catalog second = open(TableNames.CLUSTER);
        Table table = second.tableOfTopic("shop");
        first.claimMaskKey(first.tableOfTopic("shop"), "a");

        assertThatThrownBy(() -> second.claimMaskKey(table, "b")).hasMessageContaining("another mask.key");
        first.append(List.of(new CatalogEntry.MaskKey("shop", "")));
        second.claimMaskKey(table, "b");
        assertThat(open(TableNames.CLUSTER).tableOfTopic("shop").maskKey()).isEqualTo("b");
    }
}
