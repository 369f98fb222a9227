// SPDX-License-Identifier: Apache-2.0
package io.couchflow.testkit;

import com.google.common.base.Suppliers;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.function.Supplier;

/** A PostgreSQL server on loopback, with UTF-8 databases in the C locale. */
public final class Postgres extends TestSqlServer {
    private static final Supplier<Postgres> SHARED = Suppliers.memoize(Postgres::start);

    private Postgres(ServerFolder sandbox) {
        super(sandbox, "postgresql", "postgres", "postgres");
        new PostgresLauncher(sandbox, port, username(), password()).launch();
        sandbox.awaitStart(this::acceptsConnections);
    }

    public static Postgres start() {
        return ServerFolder.open("postgres", Postgres::new);
    }

    /** One server for the whole JVM. Do not close it. */
    public static Postgres shared() {
        return SHARED.get();
    }

    /** The server writes the files itself, so that they are its own in a container too. */
    @Override
    public void serveTls(String certificate, String key) {
        administer("COPY (SELECT) TO PROGRAM 'cat >/dev/null; umask 077; echo \"" + certificate
                + "\" >server.crt; echo \"" + key + "\" >server.key'");
        setTls("on");
    }

    @Override
    public void resetTls() {
        setTls("off");
    }

    private void setTls(String state) {
        administer("ALTER SYSTEM SET ssl = " + state, "SELECT pg_reload_conf()");
        sandbox.await("ssl = " + state, this::offersTls, offers -> offers == state.equals("on"));
    }

    private boolean offersTls() {
        try {
            open(url("postgres") + "?sslmode=require").close();
            return true;
        } catch (SQLException e) {
            return false;
        }
    }

    @Override
    Connection open(String jdbcUrl) throws SQLException {
        return DriverManager.getConnection(jdbcUrl, username(), password());
    }
}
