// SPDX-License-Identifier: Apache-2.0
package io.couchflow.cli.status;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.ObjectArrays;
import io.couchflow.cli.Main;
import io.couchflow.cli.connect.ConnectClient;
import io.couchflow.cli.connect.Connector;
import io.couchflow.cli.console.Console;
import io.couchflow.feed.Lag;
import io.couchflow.feed.health.Status;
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
import java.time.Duration;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What a real worker does not say on demand, from canned answers. */
class StatusIT {
    private static final Duration MINUTE = Duration.ofMinutes(1);
    private static final String RUNNING = """
            {"shop": {"status": {"type": "source", "connector": {"state": "RUNNING"}, "tasks": [{"state": "RUNNING"}]},
              "info": {"config": {"connector.class": "CouchDbSource"}}}}""";
    private static final String CONNECTORS = """
            {"a\\u001b[2J\\u009b\\u202e": {
              "status": {"type": "source", "connector": {"state": "RUNNING"},
                "tasks": [{"state": "FAILED", "trace": "java.io.IOException: hunter2 is\\u001b[31m wrong"}]},
              "info": {"config": {"connector.class": "CouchDbSource", "couchdb.password": "hunter2",
                "couchdb.url": "http://ann:s3cr3t@db.example:5984/"}}}}""";

    @Test
    void aRefusedLoginIsOfferedOnceAndNothingReachesTheTerminalButText() throws InterruptedException {
        try (FaultProxy fake = FaultProxy.start(CouchDb.shared().url());
                ConnectClient worker = new ConnectClient(fake.url(), "", Map.of())) {
            String answer = "{\"lags\": [], \"problem\": \"Wrong password.\", \"refused\": true}";
            reply(fake, "expand", CONNECTORS);
            reply(fake, "offsets", "{\"offsets\": []}");
            answer(fake, answer);
            StatusCollector collector = new StatusCollector(worker, Map.of(), MINUTE);
            collector.poll();
            Status status = collector.poll();

            assertThat(fake.requests())
                    .filteredOn(request -> request.contains("validate"))
                    .hasSize(1);
            assertThat(StatusText.of(status).replaceAll(" for \\d+ s", "").lines())
                    .containsSubsequence(
                            "a?[2J??  FAILED  source, 0/1 tasks running",
                            "  Cause: *** is?[31m wrong. Its server is db.example:5984.",
                            "  Not measured: Wrong password.");
            assertThat(Console.json(status))
                    .matches("[ -~]*")
                    .contains("\"version\":1", "\"behind\":null")
                    .doesNotContain("hunter2", "s3cr3t");
        }
    }

    @Test
    void aWorkerThatRunsNoPartOfASourceIsAskedForOffsetsOnlyNowAndThen() {
        try (FaultProxy fake = FaultProxy.start(CouchDb.shared().url());
                ConnectClient worker = new ConnectClient(fake.url(), "", Map.of())) {
            reply(fake, "expand", RUNNING);
            reply(fake, "offsets", offsets("\"seq\": \"5\""));
            Connector shop = worker.connectors().get(0);
            CommittedOffsets offsets = new CommittedOffsets(worker, MINUTE);
            for (long seconds = 0; seconds < 1200; seconds += 5) {
                offsets.readIfDue(seconds * 1000, shop);
                Map<String, Lag> lags = Map.of("db", Lag.exactly(seconds < 895 ? 0 : 1));
                offsets.takeFrom(seconds * 1000, new LagResponse(lags, Map.of(), null, null, false));
            }
            assertThat(fake.requests())
                    .as("each 5 minutes while it is idle, and then twice a minute")
                    .filteredOn(request -> request.contains("offsets"))
                    .hasSize(3 + 10);
        }
    }

    @Test
    void offsetsThatCannotBeReadAreNeitherZeroNorGreen() {
        try (FaultProxy fake = FaultProxy.start(CouchDb.shared().url())) {
            reply(fake, "expand", RUNNING);
            fake.always(request -> request.contains("offsets"), Fault.reply(500, "{\"message\": \"No.\"}", Map.of()));
            answer(fake, "{\"lags\": [{\"name\": \"db\", \"count\": 0}]}");
            assertThat(status(fake, 8))
                    .contains("shop  UNKNOWN", "Cause: Its offsets cannot be read.", "Remedy: Check that the worker")
                    .containsPattern("db +unknown +\\? +\\?");
        }
    }

    @Test
    void aSinkThatLostItsDatabaseNamesTheHostAndTheRemedy() {
        try (FaultProxy fake = FaultProxy.start(CouchDb.shared().url())) {
            reply(fake, "expand", """
                    {"it's": {"status": {"type": "sink", "connector": {"state": "RUNNING"}, "tasks": [{"state": "FAILED",
                        "trace": "x.Wrapper: No.\\nCaused by: java.net.ConnectException: Connection refused"}]},
                      "info": {"config": {"connection.url": "jdbc:postgresql://pg.example:5432/db?password=hunter2"}}}}""");
            reply(fake, "offsets", "{\"offsets\": []}");
            assertThat(status(fake, 1))
                    .contains(
                            "Cause: Connection refused. Its server is pg.example:5432.",
                            "Remedy: Start pg.example:5432, or correct the address. Then restart it: curl -X POST '"
                                    + fake.url() + "/connectors/it'\\''s/restart?includeTasks=true&onlyFailed=true'")
                    .doesNotContain("hunter2");
        }
    }

    @Test
    void aSourceThatFailedOnADatabaseWhichIsNowAnotherIsToldToReload() {
        try (FaultProxy fake = FaultProxy.start(CouchDb.shared().url())) {
            String failed = "[{\"state\": \"FAILED\", \"trace\": " + Json.quote("\"db\" does not exist.") + "}]";
            reply(fake, "expand", RUNNING.replace("[{\"state\": \"RUNNING\"}]", failed));
            reply(fake, "offsets", offsets("\"seq\": \"5\""));
            answer(fake, "{\"gone\": {\"db\": \"It was created again.\"}}");
            assertThat(status(fake, 1))
                    .contains(
                            "couchflow reload --connect " + fake.url() + " shop --db db",
                            "Not measured: It was created again.");
        }
    }

    @Test
    void aDoubtInAnOffsetIsShownWithItsCure() {
        try (FaultProxy fake = FaultProxy.start(CouchDb.shared().url())) {
            reply(fake, "expand", RUNNING);
            reply(fake, "offsets", offsets("\"seq\": \"5\", \"reconcile.doubt\": \"Purged. Reload it.\""));
            answer(fake, "{\"lags\": [{\"name\": \"db\", \"count\": 0}]}");
            assertThat(status(fake, 8)).contains("shop  IN DOUBT", "Cause: Purged. Reload it.");
        }
    }

    @Test
    void onePollWaitsUntilItKnowsWhetherABacklogMoves() {
        try (FaultProxy fake = FaultProxy.start(CouchDb.shared().url())) {
            reply(fake, "expand", RUNNING);
            reply(fake, "offsets", offsets("\"seq\": \"5\""));
            answer(fake, "{\"lags\": [{\"name\": \"db\", \"count\": 3}]}");
            assertThat(status(fake, 8, "--no-wait")).contains("shop  UNKNOWN", "The next commit will show");

            fake.inject(request -> request.contains("offsets"), Fault.reply(200, offsets("\"seq\": \"2\""), Map.of()));
            assertThat(status(fake, 0, "--commit-interval=1s")).contains("shop  CATCHING UP");
        }
    }

    @ParameterizedTest
    @CsvSource({
        "GET /, localhost:1, 200",
        "HEAD /health, localhost, 503",
        "GET /, rebound.example, 403",
        "POST /, localhost, 405",
        "GET /../x, localhost, 404"
    })
    void thePageIsReadOnlyAndAnswersOnlyToLoopbacksNames(String request, String host, int status) throws IOException {
        try (StatusPage page = new StatusPage("127.0.0.1", 0, MINUTE);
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
        "--commit-interval=0s, at least 1s",
        "--no-wait, --no-wait",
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

    private static String status(FaultProxy worker, int exitCode, String... options) {
        StringWriter output = new StringWriter();
        PrintWriter printer = new PrintWriter(output, true);
        String[] arguments =
                ObjectArrays.concat(new String[] {"status", "--connect", worker.url()}, options, String.class);
        assertThat(Main.run(new Console(printer, printer, Map.of()), arguments))
                .as(output::toString)
                .isEqualTo(exitCode);
        return output.toString();
    }

    private static String offsets(String fields) {
        return "{\"offsets\": [{\"partition\": {\"database\": \"db\"}, \"offset\": {" + fields + "}}]}";
    }

    private static void answer(FaultProxy fake, String json) {
        String value = "{\"name\": \"" + LagRequest.SETTING + "\", \"value\": " + Json.quote(json) + "}";
        reply(fake, "validate", "{\"configs\": [{\"value\": " + value + "}]}");
    }

    private static void reply(FaultProxy fake, String part, String body) {
        fake.always(request -> request.contains(part), Fault.reply(200, body, Map.of()));
    }
}
