// SPDX-License-Identifier: Apache-2.0
package io.couchflow.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.couchflow.copy.sql.SqlCatalogLog;
import io.couchflow.sql.SqlSession;
import io.couchflow.sql.views.Metaschema;
import io.couchflow.sql.views.ViewKeeper;
import io.couchflow.tables.catalog.Catalog;
import io.couchflow.tables.catalog.TableNames;
import io.couchflow.testkit.Database;
import io.couchflow.testkit.Dialect;
import io.couchflow.testkit.Release010;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Copies that release 0.1.0 made go on where they stopped, and keep their names. */
class CopyUpgradeIT {
    private final Database source = Release010.source();

    @ParameterizedTest
    @EnumSource(names = {"SQLITE", "POSTGRESQL"})
    void aSqlCopyGoesOn(Dialect dialect, @TempDir Path folder) throws SQLException {
        Warehouse target = Warehouse.of(dialect, folder);
        if (dialect == Dialect.SQLITE) {
            Release010.copy("copy.db", Path.of(target.output()));
        } else {
            Release010.restorePostgresql("copy.sql", target.jdbcUrl());
        }
        Map<String, List<String>> expected = columns(target);
        assertThat(expected).hasSize(7);
        try (SqlSession session = new SqlSession(target.database());
                Catalog catalog = new Catalog(new SqlCatalogLog(session), TableNames.LOCAL)) {
            Metaschema metaschema = Metaschema.parse(Release010.text("metaschema.json"), "metaschema.json");
            // Only those with a timestamp made of text, which may now be an epoch time.
            assertThat(new ViewKeeper(session, metaschema).refresh(catalog, Set.of(source.name())))
                    .as("the views whose stamps differ")
                    .containsExactlyInAnyOrder("released_sales", "released_sales_x_basket");
        }
        target.rows(source, "UPDATE {t} SET theme = 'not reloaded'");

        Path metaschema = Release010.copy("metaschema.json", folder.resolve("metaschema.json"));
        Run run = target.once(source, "--split", "type", "--metaschema", metaschema.toString());

        run.succeeded();
        assertThat(run.out() + run.err()).contains("after 3 changes");
        assertThat(target.rows(source, "SELECT theme FROM {t}")).containsExactly("not reloaded");
        List.of("released_user", "released_user_x_tags")
                .forEach(name -> expected.get(name).add("city"));
        List.of("released_sales", "released_sales_x_basket")
                .forEach(name -> expected.get(name).add("customerid__city"));
        assertThat(columns(target)).isEqualTo(expected);
        assertThat(target.rows(source, "SELECT id, total, total__text FROM {t}_order ORDER BY id"))
                .containsExactly("o1|12.5|null", "o2|null|7.25", "o4|null|9.50");
        assertThat(target.rows(
                        source,
                        "SELECT id, amount, customerid__city, basket_n, basket_n__text FROM {t}_sales_x_basket"
                                + " WHERE basket_index = 0 ORDER BY id"))
                .containsExactly("o1|12.50|null|1|null", "o2|7.25|Oslo|null|some", "o4|9.50|null|null|many");
        target.rows(source, "UPDATE {t} SET theme = 'dark'");
        assertThat(target.differences(source, "type")).isEmpty();
    }

    private Map<String, List<String>> columns(Warehouse target) throws SQLException {
        try (Connection connection = target.connect()) {
            return Release010.columns(connection, source.name());
        }
    }

    @Test
    void anElasticsearchCopyGoesOn() {
        Release010.restoreElasticsearch(SearchCopy.SERVER);
        SearchCopy copy = new SearchCopy(source);

        Run run = copy.once("--split", "type");

        run.succeeded();
        assertThat(run.out() + run.err()).contains("after 3 changes");
        assertThat(SearchCopy.SERVER
                        .request("GET", "/released/_doc/settings", null)
                        .path("_version")
                        .asInt())
                .isOne();
        assertThat(copy.indices()).containsOnly("released", "released_order", "released_user");
        copy.assertExact();
    }
}
