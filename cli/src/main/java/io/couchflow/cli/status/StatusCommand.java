// SPDX-License-Identifier: Apache-2.0
package io.couchflow.cli.status;

import io.couchflow.cli.connect.ConnectClient;
import io.couchflow.cli.connect.ConnectOptions;
import io.couchflow.cli.console.Console;
import io.couchflow.cli.console.ExitCode;
import io.couchflow.cli.options.KafkaSettings;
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
        description = "Shows each connector's state, committed offsets, how far it is behind, and why it failed.",
        footer = {
            "",
            "A single look exits with 1 if a connector has failed.",
            "",
            "Example:",
            "  couchflow status --connect http://localhost:8083 --web"
        })
public final class StatusCommand implements Callable<Integer> {
    private static final String CLEAR_SCREEN = "\u001b[H\u001b[2J";
    private static final Duration MIN_INTERVAL = Duration.ofMillis(100);

    @Mixin
    private ConnectOptions connect = new ConnectOptions();

    @Option(names = "--watch", description = "Look again and again, until Ctrl-C.")
    private boolean watch;

    @Option(names = "--json", description = "Print each look as one line of JSON.")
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

    @Option(names = "--interval", paramLabel = "TIME", description = "The pause between looks. Default: 5s.")
    private Duration interval = Duration.ofSeconds(5);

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
        try (ConnectClient worker = connect.client(console);
                StatusPage page = web ? new StatusPage(listen, port) : null) {
            StatusCollector survey = new StatusCollector(worker, kafka);
            Trends trends = new Trends();
            Status status = trends.add(survey.look());
            show(status, trends, page);
            if (page != null) {
                (json ? console.err() : console.out()).println("The status page is at " + page.url());
            }
            // An error here means that the reader of a pipe has gone.
            while ((watch || web) && !console.out().checkError()) {
                Thread.sleep(Math.max(MIN_INTERVAL.toMillis(), interval.toMillis()));
                show(trends.add(survey.lookOrExplain()), trends, page);
            }
            return status.anyFailed() ? ExitCode.FAILED : ExitCode.OK;
        }
    }

    @SuppressWarnings("SystemConsoleNull") // Java 17 has no other way to tell whether standard output is redirected.
    private void show(Status status, Trends trends, @Nullable StatusPage page) {
        if (page != null) {
            page.show(status, trends);
        }
        if (json) {
            console.out().println(Status.json(status));
        } else if (watch) {
            boolean redraw = console.isTerminal() && System.console() != null;
            console.out()
                    .printf(
                            "%s%s at %tT%n%n%s%n%n",
                            redraw ? CLEAR_SCREEN : "", status.worker(), status.time(), StatusText.of(status));
        } else if (page == null) {
            console.out().println(StatusText.of(status));
        }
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
