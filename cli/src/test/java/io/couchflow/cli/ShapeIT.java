// SPDX-License-Identifier: Apache-2.0
package io.couchflow.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.couchflow.cli.console.ExitCode;
import io.couchflow.testkit.CouchDb;
import io.couchflow.testkit.Database;
import io.couchflow.testkit.Dialect;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Maps, masks, a split by several fields and a full table, as the command gives them. */
class ShapeIT {
    private static final String KEY = "the first key";

    private final Database database = CouchDb.shared().createDatabase();

    @TempDir
    Path folder;

    @ParameterizedTest
    @EnumSource(Dialect.class)
    void masksHoldEverywhereAndTheRunSaysWhatItDecided(Dialect dialect) throws SQLException {
        Warehouse target = Warehouse.of(dialect, folder);
        database.put("""
                {"_id":"p","type":"person","phone":"555-0100"}""", """
                {"_id":"r","type":"report","form":"visit","calls":{"2024-01-01":{"phone":"555-0100"}},
                 "f":{"a":1,"b":2,"c":3,"d":4,"e":5,"g":6,"phone":"555-0199"}}""");

        Run first = run(target, KEY);
        first.succeeded();
        assertThat(first.out() + first.err())
                .containsOnlyOnce("The keys of \"calls\" are data")
                .containsOnlyOnce("\"f\" has 4")
                .doesNotContain(KEY, "555-01");
        assertThat(target.rows(
                        database,
                        "SELECT p.id, calls_key FROM {t}_visit_x_calls JOIN {t}_person p ON p.phone = calls_phone"))
                .singleElement()
                .asString()
                .contains("p", "2024-01-01");
        for (String table :
                List.of("{t}_visit", "{t}_visit_history", "{t}_person", "couchflow_checkpoints", "couchflow_catalog")) {
            assertThat(target.rows(database, "SELECT * FROM " + table).toString())
                    .doesNotContain(KEY, "555-01");
        }
        database.put("{\"_id\":\"s\",\"form\":\"visit\",\"late\":true,\"f\":{\"a\":\"x\",\"z\":1}}");
        assertThat(run(target, KEY).err()).doesNotContain("Overflow", "are data");
        assertThat(target.rows(database, "SELECT f_a__text FROM {t}_visit WHERE late"))
                .containsExactly("x");
        run(target, "another key").failedWith(ExitCode.REFUSED, "another mask.key");
        run(target, "").failedWith("COUCHFLOW_MASK_KEY");
    }

    private Run run(Warehouse target, String key) {
        String options = "--once --split form --split type --mask **.phone --raw doc --history --set max.columns=10";
        return Run.with(
                Map.of("COUCHFLOW_MASK_KEY", key),
                Run.arguments(database, target.output(), Stream.of(options.split(" ")))
                        .toArray(String[]::new));
    }
}
