// SPDX-License-Identifier: Apache-2.0
package io.couchflow.testkit;

import com.google.common.base.Suppliers;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.function.Supplier;

/**
 * A MySQL server on loopback, with the default collation and SQL mode. Its URLs begin {@code jdbc:mysql:}.
 *
 * <p>{@link #connect} logs in as root, not as {@link #username}. MySQL caches a user's first login, which would hide
 * from the code under test that this login needs TLS or the server's public key.
 */
public final class MySql extends TestSqlServer {
    private static final String RELOAD_TLS = "ALTER INSTANCE RELOAD TLS";
    private static final Supplier<MySql> SHARED = Suppliers.memoize(() -> ServerFolder.open("mysql", MySql::new));

    private MySql(ServerFolder sandbox) {
        super(sandbox, "mysql", "mysql", "couchflow");
        new MySqlLauncher(sandbox, port, password()).launch();
        sandbox.awaitStart(this::acceptsConnections);
        administer("CREATE USER " + username() + " IDENTIFIED BY '" + password() + "'");
        administer("GRANT ALL ON *.* TO " + username());
    }

    /** One server for the whole JVM. Do not close it. */
    public static MySql shared() {
        return SHARED.get();
    }

    /** The server writes the files itself, so that this works in a container too. */
    @Override
    public void serveTls(String certificate, String key) {
        String name = UniqueNames.unique("tls");
        administer(
                "SELECT '" + certificate + key + "' INTO DUMPFILE './" + name + ".pem'",
                useFiles(name + ".pem", name + ".pem", name + ".pem"),
                RELOAD_TLS);
    }

    /** Offers no TLS to new connections. */
    public void stopTls() {
        administer(useFiles("", "", ""), RELOAD_TLS + " NO ROLLBACK ON ERROR");
    }

    @Override
    public void resetTls() {
        administer(useFiles("ca.pem", "server-cert.pem", "server-key.pem"), RELOAD_TLS);
    }

    private static String useFiles(String authority, String certificate, String key) {
        return "SET GLOBAL ssl_ca = '%s', GLOBAL ssl_cert = '%s', GLOBAL ssl_key = '%s'"
                .formatted(authority, certificate, key);
    }

    @Override
    Connection open(String jdbcUrl) throws SQLException {
        String url = jdbcUrl.replace("jdbc:mysql:", "jdbc:mariadb:");
        return DriverManager.getConnection(
                url + (url.contains("?") ? "&" : "?") + "allowPublicKeyRetrieval=true", "root", password());
    }
}
