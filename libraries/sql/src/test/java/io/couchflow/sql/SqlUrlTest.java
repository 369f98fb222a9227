// SPDX-License-Identifier: Apache-2.0
package io.couchflow.sql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.couchflow.sql.mysql.Mysql;
import io.couchflow.sql.postgresql.Postgresql;
import java.util.Map;
import java.util.TreeMap;
import org.apache.kafka.common.config.ConfigException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SqlUrlTest {
    private static NetworkDatabase server(String scheme, String rest) {
        String address = scheme + "://u@127.0.0.1:1/d" + rest;
        return scheme.equals("mysql") ? Mysql.of(address, Map.of()) : Postgresql.of(address, Map.of());
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            postgres | ?connect_timeout=5&application_name=x      | {ApplicationName=x, connectTimeout=5}
            postgres | ?SSLMODE=Require&channel_binding=require&  | {channelBinding=require, sslmode=require}
            postgres | ?ssl=true&sslmode=require                  | {sslmode=require}
            postgres | ?ssl=true                                  | {sslmode=verify-full}
            postgres | ?target_session_attrs=read-write           | {targetServerType=primary}
            postgres | /?pgbouncer=true&schema=copy               | {currentSchema=copy, prepareThreshold=0}
            mysql    | ?ssl-mode=PREFERRED&charset=utf8mb4        | {}
            mysql    | ?ssl=true                                  | {sslMode=verify-full}
            mysql    | ?tls=skip-verify&reconnect=true            | {sslMode=trust}
            mysql    | ?useSSL=false&requireSSL=false             | {sslMode=disable}
            mysql    | ?connect_timeout=5&socketTimeout=70        | {connectTimeout=5000, socketTimeout=70}
            mysql    | ?ssl_ca=c&ssl_verify_cert=true&ssl_verify_identity=true | {serverSslCert=c, sslMode=verify-full}
            """)
    void aParameterReachesTheDriverInItsOwnWords(String scheme, String rest, String options) {
        assertThat(new TreeMap<>(server(scheme, rest).url.options())).hasToString(options);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            postgres | ?sslcrl=revoked.pem                 | the parameter "sslcrl"
            postgres | ?sslmode=hunter2                    | a value for sslmode
            postgres | ?sslmode=require&sslmode=disable    | twice
            postgres | ?ssl=true&sslmode=disable           | both for TLS and for none
            postgres | ?sslmode=prefer&sslrootcert=ca.pem  | would not check
            postgres | ?password=left&hunter2              | write & as %26
            postgres | ?host=/var/run/postgresql           | Unix socket
            postgres | /schema                             | Give the target's address as
            mysql    | ?sslmood=REQUIRED                   | the parameter "sslmood"
            mysql    | ?ssl-mode=REQUIRED&sslMode=DISABLED | twice
            mysql    | ?ssl-mode=REQUIRED&useSSL=false     | both for TLS and for none
            mysql    | ?ssl-cert=me.pem&ssl-key=me.key     | keyStore
            mysql    | ?charset=latin1                     | a value for charset
            mysql    | ?sessionVariables=sql_mode=ANSI     | sets sql_mode
            """)
    void aParameterThatCannotBeHonouredIsRefusedBeforeConnecting(String scheme, String rest, String message) {
        assertThatThrownBy(() -> server(scheme, rest).connect())
                .isInstanceOf(ConfigException.class)
                .hasMessageContaining(message)
                .hasMessageNotContaining("hunter2");
    }

    @Test
    void theAddressWinsOverAVariableHoweverItIsSpelt() {
        Map<String, String> variables = Map.of("PGAPPNAME", "theirs", "PGSSLMODE", "require", "PGSSLROOTCERT", "ca");
        assertThat(Postgresql.of("postgres://h/d?application_name=mine", variables)
                        .url
                        .options())
                .isEqualTo(Map.of("ApplicationName", "mine", "sslmode", "verify-ca", "sslrootcert", "ca"));
    }
}
