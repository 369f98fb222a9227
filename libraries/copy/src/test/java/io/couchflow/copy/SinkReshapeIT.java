// SPDX-License-Identifier: Apache-2.0
package io.couchflow.copy;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.collect.Lists;
import io.couchflow.copy.elastic.ElasticDestination;
import io.couchflow.copy.sql.SqlDestination;
import io.couchflow.sql.Dependent;
import io.couchflow.sql.SqlSession;
import io.couchflow.sql.Upsert;
import io.couchflow.sql.sqlite.Sqlite;
import io.couchflow.sql.views.Metaschema;
import io.couchflow.sql.views.ViewKeeper;
import io.couchflow.tables.TableSettings;
import io.couchflow.tables.catalog.Catalog;
import io.couchflow.tables.catalog.CatalogLog;
import io.couchflow.tables.catalog.Identifiers;
import io.couchflow.tables.catalog.MemoryCatalogLog;
import io.couchflow.tables.catalog.Table;
import io.couchflow.tables.catalog.TableNames;
import io.couchflow.tables.flatten.ColumnRules;
import io.couchflow.tables.flatten.Flattener;
import io.couchflow.tables.flatten.Row;
import io.couchflow.tables.flatten.RowKey;
import io.couchflow.tables.flatten.SearchMapping;
import io.couchflow.testkit.Dialect;
import io.couchflow.testkit.Elasticsearch;
import io.couchflow.testkit.MySql;
import io.couchflow.testkit.Postgres;
import io.couchflow.testkit.TestSqlServer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CancellationException;
import org.apache.kafka.common.config.AbstractConfig;
import org.apache.kafka.common.config.ConfigDef;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** Changes tables that stand as a stock sink leaves them. */
class SinkReshapeIT {
    private static final String DOCUMENT =
            "{\"at\":1599177126000,\"n\":7,\"phone\":\"555\",\"fax\":\"556\",\"note\":\"x\",\"tags\":[1]}";
    private static final ColumnRules CHANGED = rules("at:timestamp, n:text, note::remark", "phone, fax");

    private final List<String> log = new ArrayList<>();
    private final Catalog catalog = new Catalog(new MemoryCatalogLog(log), TableNames.CLUSTER);
    private final Table table =
            catalog.tableOfTopic("shop" + Identifiers.hash(UUID.randomUUID().toString(), 8));
    private final Row row = flatten(ColumnRules.DEFAULT);

    @TempDir
    Path folder;

    @ParameterizedTest
    @EnumSource(Dialect.class)
    void columnsChangeInPlaceAndWhatIsTheUsersSurvives(Dialect dialect) {
        SqlDestination target = target(dialect);
        try (SqlSession session = load(target)) {
            sql(session, "CREATE INDEX by_at ON {t} (at)");
            sql(session, "CREATE UNIQUE INDEX by_n ON {t} (n, at DESC)");
            sql(session, "CREATE VIEW faxes AS SELECT id, fax FROM {t}");
            sql(session, "ALTER TABLE {t} ADD COLUMN mine INTEGER");
            sql(session, "UPDATE {t} SET mine = 5");
            if (dialect == Dialect.POSTGRESQL) {
                sql(session, "GRANT SELECT ON {t}, {t}_x_tags TO PUBLIC");
            }
            List<Dependent> before = target.database().tables(session).dependents(table.name());

            assertThat(reshape(CHANGED, target).plan())
                    .containsExactly(
                            column("at") + " changes from number to timestamp.",
                            column("n") + " changes from number to text.",
                            column("note") + " is renamed to \"remark\".",
                            column("phone") + " is dropped.",
                            column("fax") + " is no longer needed, and stays for the view \"faxes\".");
            assertThat(table.changeCount()).isZero();

            reshape(CHANGED, target).begin();
            assertThat(query(session, "SELECT id, at, remark, mine FROM {t}")).containsExactly("a", "", "x", "5");
            write(session, flatten(CHANGED, DOCUMENT.replace("\"n\":7", "\"n\":\"007\"")));

            assertThat(session.columnsOf(table.name()))
                    .containsExactlyInAnyOrder("id", "rev", "at", "n", "fax", "remark", "tags", "mine");
            assertThat(query(session, "SELECT at FROM {t}").get(0)).matches("2020-09-03.23:52:06.*");
            assertThat(query(session, "SELECT n, remark FROM {t}_x_tags")).containsExactly("007", "x");
            assertThat(query(session, "SELECT * FROM faxes")).containsExactly("a", "");
            assertThat(target.database().tables(session).dependents(table.name()))
                    .map(Dependent::toString)
                    .containsExactlyElementsOf(Lists.transform(before, Dependent::toString));
            if (dialect == Dialect.POSTGRESQL) {
                assertThat(query(session, "SELECT has_table_privilege('public', '{t}_x_tags', 'SELECT')::text"))
                        .containsExactly("true");
            }
            if (dialect == Dialect.SQLITE) {
                assertThat(query(session, "PRAGMA integrity_check")).containsExactly("ok");
            }
            assertThat(reshape(CHANGED, target).needsTarget()).isFalse();
        }
    }

    @ParameterizedTest
    @EnumSource(Dialect.class)
    void aRunThatEndsAfterAnyStepIsFinishedByTheNext(Dialect dialect) {
        SqlDestination target = target(dialect);
        ColumnRules rules = rules("at:timestamp, note::phone, n::note", "phone");
        try (SqlSession session = load(target)) {
            // Each run dies at the first entry that no earlier run died at, before that is written.
            Set<Integer> deaths = new HashSet<>();
            for (boolean done = false; !done; ) {
                MemoryCatalogLog shared = new MemoryCatalogLog(log);
                Catalog mortal = new Catalog(
                        new CatalogLog() {
                            @Override
                            public void append(List<String> entries) {
                                if (deaths.add(log.size())) {
                                    throw new CancellationException();
                                }
                                shared.append(entries);
                            }

                            @Override
                            public List<String> readNew() {
                                return shared.readNew();
                            }
                        },
                        TableNames.CLUSTER);
                try {
                    new SinkReshape(
                                    mortal,
                                    List.of(mortal.tableNamed(table.name())),
                                    rules,
                                    List.of(target),
                                    Metaschema.NONE)
                            .begin();
                    done = true;
                } catch (CancellationException killed) {
                    assertThat(query(session, "SELECT count(*) FROM {t}")).containsExactly("1");
                }
            }

            assertThat(deaths).hasSize(4);
            assertThat(query(session, "SELECT at, phone, note FROM {t}_x_tags"))
                    .map(text -> text.replace(".0", ""))
                    .containsExactly("", "x", "7");
        }
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "POSTGRESQL | CREATE VIEW mine AS SELECT at FROM {t} | the view \"mine\"",
                "POSTGRESQL | CREATE VIEW mine AS SELECT id FROM {t}_x_tags | the view \"mine\"",
                "POSTGRESQL | CREATE INDEX mine ON {t} ((at * 2)) | the index \"mine\" (ERROR: operator does not exist",
                "POSTGRESQL | CREATE POLICY mine ON {t} USING (at > 0) | the policy \"mine\"",
                "MYSQL | CREATE VIEW mine AS SELECT note FROM {t} | the view \"mine\"",
                "MYSQL | ALTER TABLE {t} MODIFY at DOUBLE NOT NULL | the NOT NULL on \"at\""
            })
    void whatIsInTheWayIsNamedBeforeAnythingChanges(Dialect dialect, String statement, String named) {
        SqlDestination target = target(dialect);
        try (SqlSession session = load(target)) {
            sql(session, statement);

            assertThatThrownBy(() -> reshape(CHANGED, target).begin()).hasMessageContaining(named);

            assertThat(table.changeCount()).isZero();
            assertThat(query(session, "SELECT phone, note FROM {t}")).containsExactly("555", "x");
        }
    }

    @Test
    void anIndexGetsTheNewTypesAndKeepsItsNameAliasesAndVersions() {
        Elasticsearch search = Elasticsearch.shared();
        String index = "/" + table.name();
        search.request(
                "PUT",
                index,
                Map.of(
                        "aliases",
                        Map.of(table.name() + "_mine", Map.of()),
                        "mappings",
                        SearchMapping.mappings(table.columns())));
        search.request(
                "PUT",
                index + "/_doc/a?version=41&version_type=external",
                Map.of("at", 1599177126000.0, "note", "x", "phone", "555"));
        Destination target = ElasticDestination.of(Elasticsearch.shared().url(), Map.of());

        reshape(CHANGED, target).begin();

        assertThat(search.request("GET", index + "_mine/_doc/a", null).toString())
                .contains("\"_version\":41", "\"_source\":{\"remark\":\"x\"}");
        assertThat(search.request("GET", index + "/_mapping", null).toString())
                .contains("\"at\":{\"type\":\"date\"}")
                .doesNotContain("phone");
        assertThat(search.request("GET", index + "*/_count", null).toString()).contains("\"count\":1,");
        assertThat(reshape(CHANGED, target).finish()).isEmpty();
    }

    private SinkReshape reshape(ColumnRules rules, Destination target) {
        return new SinkReshape(catalog, List.of(table), rules, List.of(target), Metaschema.NONE);
    }

    private static ColumnRules rules(String columns, String exclude) {
        return TableSettings.columns(new AbstractConfig(
                TableSettings.defineColumns(new ConfigDef()), Map.of("columns", columns, "exclude", exclude), false));
    }

    private Row flatten(ColumnRules rules) {
        return flatten(rules, DOCUMENT);
    }

    private Row flatten(ColumnRules rules, String document) {
        return requireNonNull(new Flattener(catalog, rules).flatten(table, RowKey.of("a"), document.getBytes(UTF_8)));
    }

    private SqlDestination target(Dialect dialect) {
        if (dialect == Dialect.SQLITE) {
            return new SqlDestination(new Sqlite(folder.resolve("sink.sqlite")));
        }
        TestSqlServer server = dialect == Dialect.MYSQL ? MySql.shared() : Postgres.shared();
        return (SqlDestination) Destinations.of(
                "", server.withCredentials(server.createDatabase()).replace("jdbc:", ""), Map.of());
    }

    private SqlSession load(SqlDestination target) {
        SqlSession session = new SqlSession(target.database());
        session.update(target.database().createTable(table.name(), "", table.columns()));
        write(session, row);
        new ViewKeeper(session, Metaschema.NONE)
                .refresh(catalog, Set.of(table.route().source()));
        return session;
    }

    private void write(SqlSession session, Row row) {
        new Upsert(session, table).write(List.of(row));
    }

    private void sql(SqlSession session, String statement) {
        session.update(statement.replace("{t}", table.name()));
    }

    private List<String> query(SqlSession session, String query) {
        return session.query(query.replace("{t}", table.name())).get(0);
    }

    private String column(String name) {
        return "The column \"" + table.name() + "." + name + "\"";
    }
}
