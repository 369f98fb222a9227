// SPDX-License-Identifier: Apache-2.0
package io.couchflow.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.couchflow.cli.console.ExitCode;
import io.couchflow.testkit.CouchDb;
import io.couchflow.testkit.Database;
import io.couchflow.testkit.Dialect;
import io.couchflow.testkit.Postgres;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** PostgreSQL's policies, forced on the role that owns the tables. */
class RowSecurityIT {
    private static final String[] SPLIT = {"--split", "type"};

    private final Database database = CouchDb.shared().createDatabase();
    private Warehouse target;

    @BeforeEach
    void secureACopy(@TempDir Path folder) throws SQLException {
        String owner = Postgres.shared().createUser();
        target = Warehouse.of(Dialect.POSTGRESQL, folder).as(owner);
        run("GRANT CREATE ON SCHEMA public TO " + owner);
        put("{'_id':'a','team':'red','tags':[1]}", "{'_id':'b','team':'blue','tags':[2]}", "{'_id':'x','type':'x'}");
        target.once(database, SPLIT).succeeded();
        run("ALTER TABLE {t} ENABLE ROW LEVEL SECURITY, FORCE ROW LEVEL SECURITY");
    }

    private void put(String... documents) {
        for (String document : documents) {
            database.put(document.replace('\'', '"'));
        }
    }

    private void run(String sql) throws SQLException {
        target.rows(database, sql);
    }

    @ParameterizedTest
    @ValueSource(strings = {"true", "current_user LIKE 'user%'"})
    void aPolicyForEveryRowAllowsEveryChange(String condition) throws SQLException {
        run("CREATE POLICY mine ON {t} USING (" + condition + ")");
        put("{'_id':'a','n':1}", "{'_id':'b','_deleted':true}", "{'_id':'c'}", "{'_id':'never','_deleted':true}");
        target.once(database, SPLIT).succeeded();
        assertThat(target.differences(database, "type")).isEmpty();
    }

    @Test
    void aPolicyForSomeRowsAllowsWhatPlainSqlCouldDo() throws SQLException {
        run("CREATE POLICY mine ON {t} USING (team = 'red') WITH CHECK (true)");
        put("{'_id':'a','_deleted':true}", "{'_id':'c','team':'green'}", "{'_id':'x','type':'x','n':1}");
        target.once(database, SPLIT).succeeded();
        assertThat(target.differences(database, "type")).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {"USING (team = 'red')", "USING (false)", "FOR SELECT USING (true)", "FOR DELETE USING (true)"})
    void aDeleteThatAPolicyWouldSwallowStopsTheCopy(String policy) throws SQLException {
        run("CREATE POLICY mine ON {t} " + policy);
        put("{'_id':'b','_deleted':true}");
        target.once(database, SPLIT).failedWith(ExitCode.TARGET, "may keep a row that must be deleted");

        run("CREATE POLICY everything ON {t} USING (true)");
        target.once(database, SPLIT).succeeded();
        assertThat(target.differences(database, "type")).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(strings = {"true", "team = 'red'"})
    void aDeleteOfARowThatNeverWasIsToldFromOneOfAHiddenRow(String check) throws SQLException {
        run("CREATE POLICY mine ON {t} USING (team = 'red') WITH CHECK (" + check + ")");
        put("{'_id':'never','_deleted':true}", "{'_id':'y','type':'x'}", "{'_id':'y','type':'x','n':2}");
        target.once(database, SPLIT).succeeded();
        assertThat(target.differences(database, "type")).isEmpty();

        put("{'_id':'b','_deleted':true}");
        target.once(database, SPLIT).failedWith(ExitCode.TARGET, "may keep a row that must be deleted");
    }

    @ParameterizedTest
    @ValueSource(strings = {"UPDATE", "DELETE"})
    void aPolicyThatTheCheckpointsLackIsNamed(String command) throws SQLException {
        run("ALTER TABLE couchflow_checkpoints ENABLE ROW LEVEL SECURITY, FORCE ROW LEVEL SECURITY");
        run("CREATE POLICY mine ON couchflow_checkpoints USING (true)");
        run("CREATE POLICY but ON couchflow_checkpoints AS RESTRICTIVE FOR " + command + " USING (false)");
        target.once(database, SPLIT).failedWith(ExitCode.TARGET, "FOR " + command + " with USING (true)");
        assertThat(target.rows(database, "SELECT source FROM couchflow_checkpoints"))
                .containsExactly(database.name());
    }

    @Test
    void aViewShowsAReaderNoRowThatTheTableHides() throws SQLException {
        String reader = Postgres.shared().createUser();
        run("ALTER TABLE {t} NO FORCE ROW LEVEL SECURITY");
        run("CREATE POLICY theirs ON {t} TO " + reader + " USING (team = 'red')");
        run("GRANT SELECT ON ALL TABLES IN SCHEMA public TO " + reader);
        run("ALTER VIEW {t}_x_tags SET (security_barrier)");
        put("{'_id':'b','team':'blue','tags':[{'wider':1}]}");
        target.once(database, SPLIT).succeeded();

        try (Connection connection = target.connect()) {
            Run.rows(connection, "SET ROLE " + reader);
            assertThat(Run.rows(connection, "SELECT id FROM " + database.name() + "_x_tags"))
                    .containsExactly("a");
        }
        assertThat(target.rows(database, "SELECT unnest(reloptions) FROM pg_class WHERE relname = '{t}_x_tags'"))
                .containsOnly("security_barrier=true", "security_invoker=true");
    }
}
