// SPDX-License-Identifier: Apache-2.0
package io.couchflow.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.couchflow.copy.Destinations;
import io.couchflow.copy.sql.SqlDestination;
import io.couchflow.testkit.CouchDb;
import io.couchflow.testkit.Database;
import io.couchflow.testkit.Dialect;
import io.couchflow.testkit.MySql;
import io.couchflow.testkit.Postgres;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import okhttp3.tls.HeldCertificate;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** The addresses that hosts hand out, against real servers whose certificate is for 127.0.0.1 and not for localhost. */
class SqlTlsIT {
    private static final HeldCertificate AUTHORITY = authority();
    private static final HeldCertificate SERVER = new HeldCertificate.Builder()
            .addSubjectAlternativeName("127.0.0.1")
            .signedBy(AUTHORITY)
            .build();
    private static final String CHAIN = SERVER.certificatePem() + AUTHORITY.certificatePem();

    @TempDir
    private static Path folder;

    private static Warehouse postgresql;
    private static Warehouse mysql;

    private static HeldCertificate authority() {
        return new HeldCertificate.Builder().certificateAuthority(0).build();
    }

    @BeforeAll
    static void serveTls() throws IOException {
        Files.writeString(folder.resolve("ca.pem"), AUTHORITY.certificatePem());
        Files.writeString(folder.resolve("other.pem"), authority().certificatePem());
        Postgres.shared().serveTls(CHAIN, SERVER.privateKeyPkcs8Pem());
        MySql.shared().serveTls(CHAIN, SERVER.privateKeyPkcs8Pem());
        postgresql = Warehouse.of(Dialect.POSTGRESQL, folder);
        mysql = Warehouse.of(Dialect.MYSQL, folder);
    }

    @AfterAll
    static void resetTls() {
        Postgres.shared().resetTls();
        MySql.shared().resetTls();
    }

    private static String address(Dialect dialect, String query) {
        return (dialect == Dialect.MYSQL ? mysql : postgresql).output() + "?" + query.replace("$", folder + "/");
    }

    private static boolean isEncrypted(String address) throws SQLException {
        SqlDestination server = (SqlDestination) Destinations.of("", address, Map.of());
        return server.database()
                .query(connection -> address.startsWith("mysql")
                        ? Run.rows(connection, "SHOW STATUS LIKE 'Ssl_version'")
                                .get(0)
                                .contains("TLS")
                        : !Run.rows(connection, "SELECT 1 FROM pg_stat_ssl WHERE ssl AND pid = pg_backend_pid()")
                                .isEmpty());
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            POSTGRESQL | ''                                         | true
            POSTGRESQL | sslmode=require&channel_binding=require    | true
            POSTGRESQL | sslmode=verify-full&sslrootcert=$ca.pem    | true
            POSTGRESQL | sslaccept=accept_invalid_certs             | true
            POSTGRESQL | ssl=false                                  | false
            MYSQL      | ''                                         | true
            MYSQL      | ssl-mode=REQUIRED                          | true
            MYSQL      | ssl-mode=VERIFY_IDENTITY&ssl-ca=$ca.pem    | true
            MYSQL      | sslaccept=strict&sslcert=$ca.pem           | true
            MYSQL      | useSSL=true&verifyServerCertificate=false  | true
            MYSQL      | ssl-mode=DISABLED                          | false
            """)
    void tlsIsUsedUnlessItIsTurnedOff(Dialect dialect, String query, boolean encrypted) throws SQLException {
        assertThat(isEncrypted(address(dialect, query))).isEqualTo(encrypted);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            POSTGRESQL | sslmode=require&sslrootcert=$other.pem   | PKIX
            POSTGRESQL | sslrootcert=$other.pem                   | PKIX
            POSTGRESQL | sslrootcert=system                       | PKIX
            POSTGRESQL | sslmode=verify-full                      | certifica
            POSTGRESQL | sslmode=disable&channel_binding=require  | (?i)channel binding
            MYSQL      | ssl-mode=REQUIRED&ssl-ca=$other.pem      | PKIX
            MYSQL      | sslaccept=strict                         | (?i)certif
            MYSQL      | ssl={"rejectUnauthorized":true}          | (?i)certif
            """)
    void aCheckThatIsAskedForIsMade(Dialect dialect, String query, String failure) {
        assertThatThrownBy(() -> isEncrypted(address(dialect, query))).hasMessageFindingMatch(failure);
    }

    @ParameterizedTest
    @EnumSource(names = {"POSTGRESQL", "MYSQL"})
    void theHostsNameIsCheckedOnlyInTheFullMode(Dialect dialect) throws SQLException {
        String address = address(dialect, "sslrootcert=$ca.pem&sslmode=").replace("127.0.0.1", "localhost");
        assertThat(isEncrypted(address + "verify-ca")).isTrue();
        assertThatThrownBy(() -> isEncrypted(address + "verify-full")).hasMessageContaining("hostname");
    }

    @Test
    void aCopyIsMadeOverTls() throws SQLException {
        Database database = CouchDb.shared().createDatabase();
        database.put("{\"_id\":\"a\",\"tags\":[1]}");
        String user = MySql.shared().createUser();
        mysql.rows(database, "ALTER USER " + user + " REQUIRE SSL");
        mysql.rows(database, "GRANT ALL ON * TO " + user);
        String neon = address(Dialect.POSTGRESQL, "sslmode=require&channel_binding=require");
        for (Warehouse target : List.of(
                postgresql.at(neon.replace("postgresql:", "postgres:")),
                mysql.at(address(Dialect.MYSQL, "ssl-mode=REQUIRED")).as(user))) {
            target.once(database).succeeded();
            assertThat(target.differences(database, null)).isEmpty();
        }
    }

    @Test
    void aMySqlWithoutTlsIsUsedOnlyIfNoneIsRequired() throws SQLException {
        MySql.shared().stopTls();
        try {
            assertThat(isEncrypted(address(Dialect.MYSQL, ""))).isFalse();
            assertThatThrownBy(() -> isEncrypted(address(Dialect.MYSQL, "ssl-mode=REQUIRED")))
                    .hasMessageContaining("ssl not enabled");
        } finally {
            MySql.shared().serveTls(CHAIN, SERVER.privateKeyPkcs8Pem());
        }
    }
}
