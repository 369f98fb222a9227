// SPDX-License-Identifier: Apache-2.0
package io.couchflow.cli.status;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.couchflow.cli.Main;
import io.couchflow.cli.connect.ConnectClient;
import io.couchflow.cli.console.Console;
import io.couchflow.feed.lag.LagRequest;
import io.couchflow.feed.lag.LagResponse;
import io.couchflow.json.Json;
import io.couchflow.testkit.CouchDb;
import io.couchflow.testkit.Fault;
import io.couchflow.testkit.FaultProxy;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.net.InetAddress;
import java.net.Socket;
import java.net.URI;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What a real worker does not say on demand, from canned answers. */
class StatusIT {
    private static final String CONNECTORS = """
            {"a\\u001b[2J\\u009b\\u202e": {
              "status": {"type": "source", "connector": {"state": "RUNNING"},
                "tasks": [{"state": "FAILED", "trace": "java.io.IOException: hunter2 is\\u001b[31m wrong"}]},
              "info": {"config": {"connector.class": "CouchDbSource", "couchdb.password": "hunter2"}}}}""";

    @Test
    void aRefusedLoginIsOfferedOnceAndNothingReachesTheTerminalButText() throws InterruptedException {
        try (FaultProxy fake = FaultProxy.start(CouchDb.shared().url());
                ConnectClient worker = new ConnectClient(fake.url(), "", Map.of())) {
            String answer = Json.quote(new LagResponse(Map.of(), "Wrong password.", true).toJson());
            reply(fake, "expand", CONNECTORS);
            reply(fake, "offsets", "{\"offsets\": []}");
            reply(
                    fake,
                    "validate",
                    "{\"configs\": [{\"value\": {\"name\": \"" + LagRequest.SETTING + "\", \"value\": " + answer
                            + "}}]}");
            StatusCollector survey = new StatusCollector(worker, Map.of());
            survey.look();
            Status status = survey.look();

            assertThat(fake.requests())
                    .filteredOn(request -> request.contains("validate"))
                    .hasSize(1);
            assertThat(StatusText.of(status).lines())
                    .containsExactly(
                            "a?[2J??  FAILED  source, 0/1 tasks running",
                            "  Cause: *** is?[31m wrong",
                            "  Not measured: Wrong password.");
            assertThat(Status.json(status))
                    .matches("[ -~]*")
                    .contains("\"version\":1", "\"behind\":null")
                    .doesNotContain("hunter2");
        }
    }

    @ParameterizedTest
    @CsvSource({
        "GET /, localhost:1, 200",
        "GET /, rebound.example, 403",
        "POST /, localhost, 405",
        "GET /../x, localhost, 404"
    })
    void thePageIsReadOnlyAndAnswersOnlyToLoopbacksNames(String request, String host, int status) throws IOException {
        try (StatusPage page = new StatusPage("127.0.0.1", 0);
                Socket socket = new Socket(
                        InetAddress.getByAddress(new byte[] {127, 0, 0, 1}),
                        URI.create(page.url()).getPort())) {
            socket.getOutputStream().write((request + " HTTP/1.0\r\nHost: " + host + "\r\n\r\n").getBytes(UTF_8));
            assertThat(new String(socket.getInputStream().readAllBytes(), UTF_8))
                    .startsWith("HTTP/1.1 " + status);
        }
    }

    @ParameterizedTest
    @CsvSource({
        "--interval=5, is not a duration ",
        "--kafka-config=/no/such/file, it does not exist",
        "--port=70000, Choose another"
    })
    void aMistakeIsNamedBeforeAnyRequest(String option, String message) {
        try (FaultProxy fake = FaultProxy.start(CouchDb.shared().url())) {
            StringWriter output = new StringWriter();
            PrintWriter printer = new PrintWriter(output, true);
            assertThat(Main.run(
                            new Console(printer, printer, Map.of()),
                            "status",
                            "--connect",
                            fake.url(),
                            "--web",
                            option))
                    .isNotZero();
            assertThat(output.toString()).hasLineCount(1).contains(message);
            assertThat(fake.requests()).isEmpty();
        }
    }

    private static void reply(FaultProxy fake, String part, String body) {
        fake.always(request -> request.contains(part), Fault.reply(200, body, Map.of()));
    }
}
