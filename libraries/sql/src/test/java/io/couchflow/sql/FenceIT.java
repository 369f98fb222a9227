// SPDX-License-Identifier: Apache-2.0
package io.couchflow.sql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.couchflow.errors.TargetException;
import io.couchflow.sql.mysql.Mysql;
import io.couchflow.sql.postgresql.Postgresql;
import io.couchflow.testkit.Dialect;
import io.couchflow.testkit.MySql;
import io.couchflow.testkit.Postgres;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

/** A run that has gone silent, as one on another machine does when it is suspended or cut off. */
@ParameterizedClass
@EnumSource(names = {"POSTGRESQL", "MYSQL"})
class FenceIT {
    @Parameter
    Dialect dialect;

    private NetworkDatabase server;
    private SqlSession first;
    private SqlSession second;
    private ServerLease lease;

    @BeforeEach
    void connectTwice() {
        var real = dialect == Dialect.MYSQL ? MySql.shared() : Postgres.shared();
        String address = real.withCredentials(real.createDatabase());
        server = dialect == Dialect.MYSQL ? Mysql.of(address, Map.of()) : Postgresql.of(address, Map.of());
        first = new SqlSession(server);
        second = new SqlSession(server);
        first.ensureTable("couchflow_checkpoints", "source VARCHAR(512) PRIMARY KEY, checkpoint TEXT");
        first.ensureTable("shop", "id INTEGER");
        lease = new ServerLease(first, server);
        lease.take(Set.of("shop"));
    }

    @AfterEach
    void close() {
        first.close();
        second.close();
        lease.close();
    }

    @Test
    void aRunThatHasBeenReplacedCanWriteNothing() {
        // Its file now says that it has ended, though its connection goes on.
        lease.close();
        try (ServerLease next = new ServerLease(second, server)) {
            next.take(Set.of("shop"));
        }
        for (Runnable write : List.<Runnable>of(
                () -> first.update("INSERT INTO shop VALUES (1)"),
                () -> first.alter("shop", List.of("DROP TABLE shop")),
                () -> lease.take(Set.of("other")),
                lease::release)) {
            assertThatThrownBy(write::run)
                    .isInstanceOf(TargetException.class)
                    .hasMessageContaining("another run has taken this one's place");
        }
        assertThat(second.query("SELECT id FROM shop")).isEmpty();
    }

    @Test
    void aRunIsNotReplacedBetweenTwoChangesOfSchema() {
        UUID run = UUID.randomUUID();
        new RunRow(first, server, run).create();
        first.fence(new RunRow(first, server, run)::fence);
        RunFile file = new RunFile(run);
        file.close();

        CompletableFuture<Boolean> evicted = first.alter(connection -> {
            first.update("ALTER TABLE shop ADD COLUMN a INTEGER");
            CompletableFuture<Boolean> eviction = CompletableFuture.supplyAsync(
                    new RunRow(second, server, run)::evict, task -> new Thread(task).start());
            await().during(Duration.ofMillis(300)).until(() -> !eviction.isDone());
            first.update("ALTER TABLE shop ADD COLUMN b INTEGER");
            return eviction;
        });
        assertThat(evicted.join()).isTrue();
    }
}
