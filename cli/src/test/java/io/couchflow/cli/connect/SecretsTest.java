// SPDX-License-Identifier: Apache-2.0
package io.couchflow.cli.connect;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Map;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SecretsTest {
    private static final Secrets SECRETS = new Secrets(Map.of(
            "connection.password", "hunter2!",
            "proxy.password", "or",
            "connection.url", "jdbc:mysql://ann:swordfish@db/x",
            "sasl.jaas.config", "PlainLoginModule required password=\"opensesame\";",
            "other.password", "odd${one",
            "port", "${env:PORT}",
            "connection.user", "ann"));

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
        ann cannot log in with hunter2! or swordfish, sorry | ann cannot log in with *** *** ***, sorry
        No driver for jdbc:pg://db/x?user=a&password=fromEnv&ssl=true | No driver for jdbc:pg://db/x?user=a&password=***&ssl=true
        GET https://bob:from@Env@host/db failed | GET https://***@host/db failed
        PlainLoginModule required password="from Env"; | PlainLoginModule required password=***;
        No driver for jdbc:sqlserver://db;password=from@Env;ssl=true | No driver for jdbc:sqlserver://***;ssl=true
        refused {"api_key": "fromEnv"} | refused {"api_key": ***}
        Value not specified for key opensesame | Value not specified for key ***
            odd${one is wrong | *** is wrong
            sent Bearer abcdefghijkl.mn | sent Bearer ***
        Invalid value fromEnv for configuration port: no number | Invalid value *** for configuration port: no number
        password authentication failed for user "ann" | password authentication failed for user "ann"
        """)
    void secretsGoAndTheCauseStays(String text, String shown) {
        assertThat(SECRETS.hide(text)).isEqualTo(shown);
    }
}
