// SPDX-License-Identifier: Apache-2.0
package io.couchflow.cli.connect;

import io.couchflow.cli.console.Console;
import io.couchflow.cli.console.ExitCode;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.Callable;
import org.apache.kafka.common.config.ConfigException;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

/** {@code couchflow deploy}. */
@Command(
        mixinStandardHelpOptions = true,
        sortOptions = false,
        abbreviateSynopsis = true,
        description = {
            "Puts payloads on Kafka Connect, and waits until their tasks run.",
            "They come from files, or from the options of couchflow config. Nothing changes unless all are valid, and a"
                    + " connector that already runs with its settings is left alone."
        },
        footer = {
            "",
            "Examples:",
            "  couchflow deploy --connect http://localhost:8083 config/couchdb-source.json config/postgresql-sink.json",
            "  couchflow deploy --url http://admin@couchdb:5984 --db shop --split type \\",
            "    --output postgresql://postgres@postgres/postgres --bootstrap-servers kafka:9092"
        })
public final class DeployCommand implements Callable<Integer> {
    private final Console console;

    @Spec
    private @Nullable CommandSpec spec;

    @Parameters(paramLabel = "FILE", description = "A payload, or an array of them. With -, standard input.")
    private List<Path> files = new ArrayList<>();

    @Mixin
    private ConnectOptions connect = new ConnectOptions();

    @Option(
            names = "--timeout",
            paramLabel = "TIME",
            description = "How long to wait for the worker, and then for the tasks. Default: 2m.")
    private Duration timeout = Duration.ofMinutes(2);

    @Mixin(name = "pipeline")
    private PipelineOptions pipeline = new PipelineOptions();

    public DeployCommand(Console console) {
        this.console = console;
    }

    @Override
    public Integer call() {

        List<Payload> payloads = files.isEmpty() ? pipeline.payloads(console) : readFiles();
        try (ConnectClient worker = connect.client(console)) {
            List<String> failures = new Deployer(worker, timeout, console.out()).deploy(payloads);
            failures.forEach(console::error);
            return failures.isEmpty() ? ExitCode.OK : ExitCode.FAILED;
        }
    }

    private List<Payload> readFiles() {
        CommandSpec command = Objects.requireNonNull(spec);
        for (var option :
                Objects.requireNonNull(command.mixins().get("pipeline")).options()) {
            if (command.commandLine().getParseResult().hasMatchedOption(option)) {
                throw new ConfigException(option.longestName() + " does not go with payload files. Edit the file.");
            }
        }
        return Payload.read(files);
    }
}
