// SPDX-License-Identifier: Apache-2.0
package io.couchflow.cli.status;

import static org.assertj.core.api.Assertions.assertThat;

import io.couchflow.cli.connect.Connector;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class DiagnosisTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
        jdbc:postgresql://db:5432/shop?user=ann@corp&password=top@half | db:5432
        jdbc:mysql://ann:top;half@db:3306/shop | db:3306
        jdbc:sqlserver://db:1433;user=ann;password=tophalf | db:1433
        jdbc:sqlserver://db:1433;user=ann;password=top@half | its target
        https://ann:top/half@db | its target
        couchbase://a,[::1]:11210 | a,[::1]:11210
        ${env:URL} | ${env:URL}
        """)
    void aRemedyNamesTheServerAndNoPartOfItsPassword(String url, String server) {
        Connector.Part running = new Connector.Part("RUNNING", "worker:8083", "");
        Connector sink = new Connector(
                "sink", "sink", Map.of("connection.url", url, "connection.password", "postgres"), running, List.of());

        assertThat(new Diagnosis(sink, "http://worker:8083").stallRemedy())
                .startsWith("Check that " + server + " takes writes");
    }
}
