// SPDX-License-Identifier: Apache-2.0
package io.couchflow.cli.reload;

import com.google.common.base.Stopwatch;
import io.couchflow.cli.connect.ConnectClient;
import io.couchflow.cli.connect.Connector;
import io.couchflow.cli.connect.Deployer;
import io.couchflow.cli.connect.Payload;
import io.couchflow.cli.connect.Secrets;
import io.couchflow.cli.console.Console;
import io.couchflow.cli.status.LagCollector;
import io.couchflow.errors.CouchflowException;
import io.couchflow.feed.Lag;
import io.couchflow.feed.Position;
import io.couchflow.feed.health.Problem;
import io.couchflow.feed.lag.LagResponse;
import io.couchflow.json.Json;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;

/** Stops, starts and waits for a pipeline's connectors. Each failure is a {@link CouchflowException} without a secret. */
final class PipelineControl {
    private static final Duration PAUSE = Duration.ofMillis(500);
    private static final Duration REPORT_INTERVAL = Duration.ofSeconds(30);

    private final ConnectClient worker;
    private final Deployer deployer;
    private final LagCollector lags;
    private final Console console;

    PipelineControl(ConnectClient worker, Duration timeout, Console console) {
        this.worker = worker;
        this.deployer = new Deployer(worker, timeout, console.out());
        this.lags = new LagCollector(worker, Map.of());
        this.console = console;
    }

    List<Connector> connectors() {
        return deployer.retrying(worker::list);
    }

    void validate(List<Payload> payloads) {
        failOn(deployer.problems(payloads));
    }

    void deploy(List<Payload> payloads) {
        failOn(deployer.deploy(payloads));
    }

    void stop(Payload connector) {
        deployer.stop(connector);
    }

    /** The databases that these settings follow, or would if they existed. */
    LagResponse followed(Payload source) {
        // Under its own name the worker would count from its offsets, and take a restored database for a missing one.
        return lags.of(
                Connector.unstarted(new Payload(source.name() + " (reload)", source.config()), "source"),
                Map.of(),
                List.of());
    }

    Map<String, Position> positions(Payload source) {
        return positions(Connector.unstarted(source, "source"));
    }

    private Map<String, Position> positions(Connector connector) {
        return connector.positions(deployer.retrying(() -> worker.readOffsets(connector.name())));
    }

    /** The source must be stopped. */
    void store(Payload source, Map<String, Position> positions) {
        List<ConnectClient.Offset> offsets = new ArrayList<>();
        positions.forEach((database, position) ->
                offsets.add(new ConnectClient.Offset(Map.of("database", database), position.toOffset())));
        deployer.retrying(() -> worker.alterOffsets(source.name(), offsets));
    }

    /** Waits until a sink has committed all that its topics hold now. */
    void awaitCaughtUp(Payload sink) throws InterruptedException {
        Map<String, Long> ends = new HashMap<>();
        Connector connector = Connector.unstarted(sink, "sink");
        await(sink, () -> {
            LagResponse answer = lags.of(connector, positions(connector), connectors());
            Problem problem = answer.problem();
            if (problem != null && !problem.cause().equals(LagCollector.NO_TOPICS)) {
                if (answer.refused() || problem.cause().equals(LagCollector.NO_BROKERS)) {
                    throw new CouchflowException(
                            "Cannot tell when " + Json.quote(sink.name()) + " has caught up. " + problem.cause());
                }
                return problem.cause();
            }
            long left = 0;
            for (Map.Entry<String, Lag> partition : answer.lags().entrySet()) {
                Lag lag = partition.getValue();
                long writtenSince = lag.end() - ends.computeIfAbsent(partition.getKey(), first -> lag.end());
                left += Math.max(0, lag.count() - writtenSince);
            }
            return left == 0 ? "" : Console.count(left, "record") + " to go.";
        });
    }

    /**
     * Waits for as long as the connector runs.
     *
     * @param work says what is left to do, or gives an empty text
     */
    void await(Payload payload, Supplier<String> work) throws InterruptedException {
        Stopwatch quiet = Stopwatch.createStarted();
        for (String left = work.get(); !left.isEmpty(); left = work.get()) {
            Connector now = deployer.current(payload);
            String name = Json.quote(payload.name());
            if (now.failure().isPresent()) {
                throw new CouchflowException(name + " failed: "
                        + new Secrets(now.config()).hide(now.failure().orElseThrow())
                        + " Mend that, and reload again.");
            }
            if (now.connector().state().matches("STOPPED|PAUSED")) {
                throw new CouchflowException(name + " is not running. Resume it, and reload again.");
            }
            if (quiet.elapsed().compareTo(REPORT_INTERVAL) >= 0) {
                console.out().println(Console.printable(payload.name() + ": " + left));
                quiet.reset().start();
            }
            Thread.sleep(PAUSE.toMillis());
        }
    }

    private static void failOn(List<String> failures) {
        if (!failures.isEmpty()) {
            throw new CouchflowException(String.join(" ", failures));
        }
    }
}
