// SPDX-License-Identifier: Apache-2.0
package io.couchflow.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.ObjectMapper;
import io.couchflow.cli.console.ExitCode;
import io.couchflow.testkit.CouchDb;
import io.couchflow.testkit.Fault;
import io.couchflow.testkit.FaultProxy;
import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What a user can get wrong, and what a real worker does not say on demand. */
class DeployCommandIT {
    private static final String PAYLOAD = """
            {"name": "café",
             "config": {"connector.class": "X",
                        "db.password": "hunter2\\"!"}}""";

    @TempDir
    private Path folder;

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            ../config/couchdb-source.json --db other            | does not go with payload files
            ../config/mysql-sink.json ../config/mysql-sink.json | Two payloads have the name
            missing.json                                        | There is no file "missing.json"
            ../config                                           | is not a readable file
            ../docker/shop.json                                 | is not a payload
            ../config/mysql-sink.json --timeout 5               | is not a duration
            ../config/mysql-sink.json --connect a:hunter2@h     | with http:// or https://
            """)
    void aWrongOptionIsNamed(String arguments, String cause) {
        Run.of(("deploy " + arguments).split(" ", -1)).failedWith(ExitCode.USAGE, cause);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            "X",     | "X"                                   | is not valid JSON at line 3
            "X",     | "X", "connector.class": "Y",          | has the same key a second time at line 2
            "X",     | "X", "couchdb.databases": ["shop"],   | the value of "couchdb.databases" must be a string
            "config" | "initial_state": "STOPPED", "config"  | deploy starts every connector
            """)
    void aWrongPayloadIsNamed(String part, String replacement, String cause) throws IOException {
        deploy(PAYLOAD.replace(part, replacement).getBytes(UTF_8), "").failedWith(ExitCode.USAGE, cause);
    }

    @ParameterizedTest
    @ValueSource(strings = {"UTF-8", "UTF-16LE"})
    void aPayloadThatWindowsSavedIsRead(String encoding) throws IOException {
        Run run = deploy(("\uFEFF" + PAYLOAD).getBytes(Charset.forName(encoding)), "Failed to find any class");

        assertThat(run.err()).contains("\"café\" is refused at connector.class");
    }

    @Test
    void aWorkersMessageComesWholeButForThePassword() throws IOException {
        String before = "Invalid. ".repeat(21);

        deploy(PAYLOAD.getBytes(UTF_8), before + "hunter2\"! is too weak")
                .failedWith(ExitCode.FAILED, before + "*** is too weak");
    }

    @Test
    void aServerThatIsNoWorkerIsNamedWithoutItsPassword() {
        String url = CouchDb.shared().url().replace("://", "://nobody:hunter2@");

        Run.of("deploy", "../config/mysql-sink.json", "--connect", url)
                .failedWith("Put name:password@ before the host");
    }

    private Run deploy(byte[] payload, String refusal) throws IOException {
        Path file = Files.write(folder.resolve("payload.json"), payload);
        String answer = new ObjectMapper().writeValueAsString(Map.of("message", refusal));
        try (FaultProxy worker = FaultProxy.start(CouchDb.shared().url())) {
            worker.always(request -> request.contains("validate"), Fault.reply(400, answer, Map.of()));
            worker.always(request -> !request.contains("validate"), Fault.reply(200, "{}", Map.of()));
            return Run.of("deploy", file.toString(), "--connect", worker.url());
        }
    }
}
