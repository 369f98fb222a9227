// SPDX-License-Identifier: Apache-2.0
package io.couchflow.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.google.common.base.Strings;
import io.couchflow.cli.console.ExitCode;
import io.couchflow.testkit.AwkwardDocuments;
import io.couchflow.testkit.CouchDb;
import io.couchflow.testkit.Database;
import io.couchflow.testkit.Dialect;
import io.couchflow.testkit.SampleDocuments;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What holds in each of the three SQL databases. */
@ParameterizedClass
@EnumSource(Dialect.class)
class SqlTargetsIT {
    private final Database database = CouchDb.shared().createDatabase();

    @Parameter
    Dialect dialect;

    private Path folder;
    private Warehouse target;

    @BeforeEach
    void chooseATarget(@TempDir Path temporary) {
        folder = temporary;
        target = Warehouse.of(dialect, folder);
    }

    private List<String> rows(String sql) throws SQLException {
        return target.rows(database, sql);
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "type"})
    void awkwardDocumentsEndExact(String split) throws SQLException {
        AwkwardDocuments.load(database);
        target.once(database, "--split", split).succeeded();
        assertThat(target.differences(database, Strings.emptyToNull(split))).isEmpty();

        AwkwardDocuments.edit(database);
        target.once(database, "--split", split).succeeded();
        assertThat(target.differences(database, Strings.emptyToNull(split))).isEmpty();
    }

    @Test
    void largeDocumentsAndLargePagesAreWrittenAndOverwritten() throws SQLException {
        SampleDocuments.FORMS.load(database, 400, 1);
        database.put("{\"_id\":\"big\",\"s\":\"" + "'\\\\".repeat(2_500_000) + "\"}");
        target.once(database).succeeded();
        database.put(SampleDocuments.FORMS
                .generate(400, 1)
                .map(json -> json.replace("visit", "again"))
                .toList());
        target.once(database).succeeded();
        assertThat(target.differences(database, null)).isEmpty();
    }

    @Test
    void declaredTypesKeepTheirValuesWhenInsertedAndWhenOverwritten() throws SQLException {
        for (int round = 0; round < 2; round++) {
            database.put(
                    "{\"_id\":\"a\",\"total\":\"12345678901234567890.25\",\"day\":\"1600-02-29\",\"at\":\"2024-03-31T02:30:00.125+01:00\"}");
            target.once(database, "--set", "columns=total:decimal(2),day:date,at:timestamp")
                    .succeeded();
            assertThat(rows("SELECT total, day, at FROM {t}"))
                    .singleElement()
                    .asString()
                    .matches("12345678901234567890.25\\|1600-02-29\\|2024-03-31.01:30:00.125(Z|0*)");
        }
    }

    @Test
    void aTableThatItDidNotMakeIsNeverChangedOrDropped() throws SQLException {
        database.put("{\"_id\":\"a\"}");
        target.once(database).succeeded();
        rows("DROP TABLE {t}");
        target.once(database).failedWith(ExitCode.REFUSED, "has been dropped");

        rows("CREATE TABLE {t} AS SELECT 'mine' AS id, 'x' AS rev");
        target.once(database).failedWith(ExitCode.REFUSED, "that Couchflow did not make");
        target.once(database, "--reset").failedWith(ExitCode.REFUSED, "that Couchflow did not make");
        assertThat(rows("SELECT * FROM {t}")).containsExactly("mine|x");

        rows("ALTER TABLE {t} RENAME TO mine");
        target.once(database).succeeded();
        assertThat(rows("SELECT id FROM {t}")).containsExactly("a");
    }

    @Test
    void aUsersColumnOrLookalikeTableIsNotTakenOver() throws SQLException {
        database.put("{\"_id\":\"a\"}");
        target.once(database, "--split", "type").succeeded();
        rows("ALTER TABLE {t} ADD COLUMN note INTEGER DEFAULT 7");
        database.put("{\"_id\":\"a\",\"note\":1}");
        target.once(database, "--split", "type").failedWith(ExitCode.REFUSED, ".note\" that Couchflow did not make");
        assertThat(rows("SELECT note FROM {t}")).containsExactly("7");

        rows(target.database().createTable("{t}_archive", " DEFAULT 'couchflow'", List.of()));
        rows("INSERT INTO {t}_archive (id) VALUES ('mine')");
        database.put("{\"_id\":\"b\",\"type\":\"archive\"}");
        Run reset = target.once(database, "--split", "type", "--reset");
        assertThat(reset.exitCode()).isEqualTo(ExitCode.REFUSED);
        assertThat(reset.err())
                .hasLineCount(2)
                .contains("drops the column \"note\"", "_archive\" that Couchflow did not make");
        target.once(database, "--split", "type", "--reset")
                .failedWith(ExitCode.REFUSED, "_archive\" that Couchflow did not make");
        assertThat(rows("SELECT id FROM {t}_archive")).containsExactly("mine");
    }

    @Test
    void aUsersUniqueIndexStopsTheCopyAndMergesNoRows() throws SQLException {
        database.put("{\"_id\":\"a\",\"n\":5,\"s\":\"first\"}");
        target.once(database).succeeded();
        rows("CREATE UNIQUE INDEX mine ON {t} (n)");
        database.put("{\"_id\":\"b\",\"n\":5,\"s\":\"second\"}");
        target.once(database).failedWith(ExitCode.TARGET, "Cannot use");
        assertThat(rows("SELECT id, s, n / 2 FROM {t}")).containsExactly("a|first|2.5");
    }

    @Test
    void aDroppedColumnIsNotQuietlyAddedAgain() throws SQLException {
        database.put("{\"_id\":\"a\",\"n\":1}");
        target.once(database).succeeded();
        rows("ALTER TABLE {t} DROP COLUMN n");
        target.once(database).failedWith(ExitCode.REFUSED, ".n\" in ");
        target.once(database, "--reset").succeeded();
        assertThat(target.differences(database, null)).isEmpty();
    }

    @Test
    void severalDatabasesShareATargetAndAResetDropsOnlyItsOwn() throws SQLException {
        // Both would be named alike.
        Database twin = CouchDb.shared().createDatabase(database.name() + "-", 1);
        database.put("{\"_id\":\"a\",\"n\":1}");
        twin.put("{\"_id\":\"b\",\"s\":\"x\"}");
        target.once(database).succeeded();
        target.once(database, "--db-regex", database.name() + ".*").succeeded();

        target.once(twin, "--reset", "--split", "s").succeeded();
        assertThat(target.once(database).err()).contains("after 0 changes");
        assertThat(rows("SELECT id FROM {t} UNION ALL SELECT id FROM {t}_x")).containsExactly("a", "b");
        assertThat(rows("SELECT name FROM couchflow_tables")).hasSize(2);
    }

    @Test
    void aSecondRunIsRefusedWhileOneForAnotherDatabaseGoesOn() throws Exception {
        Database other = CouchDb.shared().createDatabase();
        other.put("{\"_id\":\"b\",\"m\":2}");
        database.put("{\"_id\":\"a\"}");
        try (Launched first = Launched.start(folder, database, target.output())) {
            first.awaitLine("Following live changes");
            target.once(database, "--reset").failedWith(ExitCode.REFUSED, "Another run is copying");
            target.once(other).succeeded();
            target.once(other, "--reset").succeeded();

            database.put("{\"_id\":\"a\",\"n\":1}");
            await().atMost(Launched.PATIENCE)
                    .ignoreExceptions()
                    .until(() -> rows("SELECT n FROM {t}").equals(List.of("1")));
        }
        target.once(database, "--db", other.name()).succeeded();
        assertThat(target.rows(other, "SELECT m FROM {t}")).containsExactly("2");
    }
}
