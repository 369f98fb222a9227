// SPDX-License-Identifier: Apache-2.0
package io.couchflow.sql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.couchflow.errors.TargetException;
import io.couchflow.sql.postgresql.Postgresql;
import io.couchflow.testkit.Postgres;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.junit.jupiter.api.Test;
import org.postgresql.PGConnection;
import org.postgresql.copy.CopyIn;

/** How PostgreSQL's transactions begin, and how a stalled one ends. */
class PostgresqlIT {
    private final String url = Postgres.shared().createDatabase();

    private NetworkDatabase server(String options) {
        return Postgresql.of(Postgres.shared().withCredentials(url), Map.of("PGOPTIONS", options));
    }

    @Test
    void theOptionsMaySetATransactionsModes() throws SQLException {
        try (SqlSession session = new SqlSession(server(""))) {
            session.update("ALTER DATABASE " + url.replaceAll(".*/", "") + " SET default_transaction_read_only = on");
        }
        NetworkDatabase server =
                server("-c default_transaction_read_only=off -c default_transaction_isolation=serializable"
                        + " -c default_transaction_deferrable=on");
        try (SqlSession session = new SqlSession(server)) {
            session.ensureTable("couchflow_checkpoints", "source VARCHAR(512) PRIMARY KEY, checkpoint TEXT");
            assertThat(session.values("SHOW transaction_isolation")).containsExactly("serializable");
        }
        int isolation = server.query(Connection::getTransactionIsolation);
        assertThat(isolation).isEqualTo(Connection.TRANSACTION_SERIALIZABLE);
    }

    @Test
    void aRunThatVanishedInACopyIsReplaced() {
        NetworkDatabase patient = server("");
        NetworkDatabase hasty = server("-c idle_in_transaction_session_timeout=1s");
        UUID run = UUID.randomUUID();
        new RunFile(run).close();
        try (SqlSession first = new SqlSession(patient);
                SqlSession second = new SqlSession(hasty)) {
            first.ensureTable("couchflow_checkpoints", "source VARCHAR(512) PRIMARY KEY, checkpoint TEXT");
            first.update("CREATE TABLE shop (id text)");
            RunRow row = new RunRow(first, patient, run);
            row.create();
            first.fence(row::fence);
            assertThatThrownBy(() -> first.write(connection -> {
                        CopyIn copy = connection
                                .unwrap(PGConnection.class)
                                .getCopyAPI()
                                .copyIn("COPY shop FROM STDIN");
                        try (SqlSession early = new SqlSession(patient)) {
                            patient.endStalledHolder(early, ":run " + run);
                            assertThat(early.query("SELECT 1 FROM couchflow_checkpoints FOR UPDATE SKIP LOCKED"))
                                    .isEqualTo(List.of());
                        }
                        assertThat(new RunRow(second, hasty, run).evict()).isTrue();
                        return copy.endCopy();
                    }))
                    .isInstanceOf(TargetException.class);
        }
    }
}
