// SPDX-License-Identifier: Apache-2.0
package io.couchflow.cli.status;

import io.couchflow.cli.connect.ConnectClient;
import io.couchflow.cli.connect.ConnectOptions;
import io.couchflow.cli.console.Console;
import io.couchflow.cli.console.ExitCode;
import io.couchflow.cli.options.KafkaSettings;
import io.couchflow.feed.health.Monitor;
import io.couchflow.feed.health.Status;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.Callable;
import org.apache.kafka.common.config.ConfigException;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** {@code couchflow status}. */
@Command(
        mixinStandardHelpOptions = true,
        sortOptions = false,
        abbreviateSynopsis = true,
        description = "Tells whether changes are flowing, how old the data is, and how to mend a fault.",
        footer = {
            "",
            "Without --watch or --web, it exits with 1 if a connector has failed, and with 8",
            "if one is stalled, unreachable, in doubt or unknown.",
            "",
            "Example:",
            "  couchflow status --connect http://localhost:8083 --web"
        })
public final class StatusCommand implements Callable<Integer> {
    private static final String CLEAR_SCREEN = "\u001b[H\u001b[2J";
    private static final Duration MIN_INTERVAL = Duration.ofMillis(100);
    private static final Duration MIN_COMMIT_INTERVAL = Duration.ofSeconds(1);
    private static final Duration AWAITING_INTERVAL = Duration.ofSeconds(2);

    @Mixin
    private ConnectOptions connect = new ConnectOptions();

    @Option(names = "--watch", description = "Poll until Ctrl-C.")
    private boolean watch;

    @Option(names = "--json", description = "Print each poll as one line of JSON.")
    private boolean json;

    @Option(names = "--web", description = "Serve a page with lag and rate over time, until Ctrl-C.")
    private boolean web;

    @Option(names = "--port", paramLabel = "PORT", description = "The page's port, or 0 for a free one. Default: 8084.")
    private int port = 8084;

    @Option(
            names = "--listen",
            paramLabel = "ADDRESS",
            description = "The page's address. It asks for no login. Default: 127.0.0.1.")
    private String listen = "127.0.0.1";

    @Option(names = "--interval", paramLabel = "TIME", description = "The pause between polls. Default: 5s.")
    private Duration interval = Duration.ofSeconds(5);

    @Option(
            names = "--commit-interval",
            paramLabel = "TIME",
            description = "The workers' offset.flush.interval.ms. Default: 1m.")
    private Duration commitInterval = Duration.ofMinutes(1);

    @Option(names = "--no-wait", description = "Do not wait for the commit that shows whether a backlog moves.")
    private boolean noWait;

    @Option(
            names = {"--bootstrap-servers", "--bootstrap-server"},
            paramLabel = "HOST:PORT",
            description = "Measure sinks at these brokers from here, and not through the worker.")
    private String brokers = "";

    @Option(
            names = "--kafka-config",
            paramLabel = "FILE",
            description = "A properties file with the Kafka client's settings for that.")
    private @Nullable Path kafkaConfig;

    private final Console console;

    public StatusCommand(Console console) {
        this.console = console;
    }

    /** A watch ends when its thread is interrupted. */
    @Override
    public Integer call() throws InterruptedException {
        Map<String, String> kafka = kafka();
        if (commitInterval.compareTo(MIN_COMMIT_INTERVAL) < 0) {
            throw new ConfigException("--commit-interval must be at least 1s.");
        }
        try (ConnectClient worker = connect.client(console);
                StatusPage page = web ? new StatusPage(listen, port, interval) : null) {
            StatusCollector collector = new StatusCollector(worker, kafka, commitInterval);
            return ExitCode.of((watch || web ? watch(collector, page) : pollOnce(collector))
                    .verdict()
                    .health());
        }
    }

    private Status pollOnce(StatusCollector collector) throws InterruptedException {
        Status status = collector.poll();
        if (!noWait && Monitor.awaitsCommit(status)) {
            if (isOnScreen() && !json) {
                console.out().printf("%s%n%n", StatusText.of(status));
            }
            if (console.isTerminal()) {
                console.warn("Waiting for the next commit, to see whether changes move. --no-wait skips this.");
            }
            while (Monitor.awaitsCommit(status)) {
                Thread.sleep(AWAITING_INTERVAL.toMillis());
                status = collector.poll();
            }
        }
        console.out().println(json ? Console.json(status) : StatusText.of(status));
        return status;
    }

    private Status watch(StatusCollector collector, @Nullable StatusPage page) throws InterruptedException {
        Status status = collector.poll();
        show(status, collector.monitor, page);
        if (page != null) {
            (json ? console.err() : console.out()).println("The status page is at " + page.url());
        }
        // An error here means that the reader of a pipe has gone.
        while (!console.out().checkError()) {
            Thread.sleep(Math.max(MIN_INTERVAL.toMillis(), interval.toMillis()));
            status = collector.pollOrExplain();
            show(status, collector.monitor, page);
        }
        return status;
    }

    private void show(Status status, Monitor monitor, @Nullable StatusPage page) {
        if (page != null) {
            page.show(status, monitor);
        }
        if (json) {
            console.out().println(Console.json(status));
        } else if (watch) {
            console.out()
                    .printf("%s%tT  %s%n%n", isOnScreen() ? CLEAR_SCREEN : "", status.time(), StatusText.of(status));
        }
    }

    @SuppressWarnings("SystemConsoleNull") // Java 17 has no other way to tell whether standard output is redirected.
    private boolean isOnScreen() {
        return console.isTerminal() && System.console() != null;
    }

    private Map<String, String> kafka() {
        Map<String, String> settings = KafkaSettings.of(brokers, kafkaConfig);
        if (kafkaConfig != null && !settings.containsKey(KafkaSettings.SERVERS)) {
            throw new ConfigException(
                    "--kafka-config needs --bootstrap-servers, or " + KafkaSettings.SERVERS + " in its file.");
        }
        return settings;
    }
}
