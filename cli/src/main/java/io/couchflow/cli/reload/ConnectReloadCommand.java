// SPDX-License-Identifier: Apache-2.0
package io.couchflow.cli.reload;

import com.google.common.base.Splitter;
import io.couchflow.cli.connect.ConnectClient;
import io.couchflow.cli.connect.ConnectOptions;
import io.couchflow.cli.connect.Payload;
import io.couchflow.cli.console.Console;
import io.couchflow.cli.console.ExitCode;
import io.couchflow.cli.options.Arguments;
import io.couchflow.cli.options.CatalogOptions;
import io.couchflow.copy.Destination;
import io.couchflow.copy.Destinations;
import io.couchflow.copy.UserFile;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.Callable;
import org.apache.kafka.common.config.ConfigException;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code couchflow reload --connect}. */
@Command(
        mixinStandardHelpOptions = true,
        sortOptions = false,
        abbreviateSynopsis = true,
        description = {
            "Makes the tables of a pipeline on Kafka Connect equal to its source, in place.",
            "It applies changed settings and follows a restore. If it is killed, run it again."
        },
        footer = {
            "",
            "Examples:",
            "  couchflow reload --connect http://localhost:8083 couchdb-source --db shop",
            "  couchflow reload --connect http://localhost:8083 couchdb-source config/postgresql-sink.json \\",
            "    --output postgresql://postgres@localhost/postgres --bootstrap-servers localhost:9094"
        })
public final class ConnectReloadCommand implements Callable<Integer> {
    private final Console console;

    @Parameters(index = "0", paramLabel = "CONNECTOR", description = "The pipeline's source connector.")
    private String connector = "";

    @Parameters(
            index = "1..*",
            paramLabel = "FILE",
            description = "New payloads for the source or its sinks, as deploy takes them.")
    private List<Path> files = new ArrayList<>();

    @Mixin
    private ConnectOptions connect = new ConnectOptions();

    @Option(
            names = {"-d", "--db", "--database"},
            paramLabel = "NAME",
            converter = Arguments.Name.class,
            description = "Only these databases, with commas between them or the option repeated.")
    private List<String> databases = new ArrayList<>();

    @Option(names = "--dry-run", description = "Say what would change, and change nothing.")
    private boolean dryRun;

    @Option(
            names = {"-o", "--output"},
            paramLabel = "URL",
            description =
                    "The sink's database or cluster, to change its columns and to remove rows that the topics lack."
                            + " Repeat it for several sinks, in the order of their names.")
    private List<String> outputs = new ArrayList<>();

    @Mixin
    private CatalogOptions kafka = new CatalogOptions();

    @Option(names = "--metaschema", paramLabel = "FILE", description = "The one that couchflow views was given.")
    private @Nullable Path metaschema;

    @Option(
            names = {"-u", "--url"},
            paramLabel = "URL",
            description = "The source's server, with any name:password@, for --dry-run to count rows.")
    private String url = "";

    @Option(
            names = "--timeout",
            paramLabel = "TIME",
            description = "How long to wait for the worker, and for tasks to stop or start. Default: 2m.")
    private Duration timeout = Duration.ofMinutes(2);

    public ConnectReloadCommand(Console console) {
        this.console = console;
    }

    @Override
    public Integer call() throws InterruptedException {
        if (!url.isBlank() && (!dryRun || outputs.isEmpty())) {
            throw new ConfigException("--url serves only to count rows, with --dry-run and --output.");
        }
        if (metaschema != null && outputs.isEmpty()) {
            throw new ConfigException("--metaschema needs --output.");
        }
        List<Payload> given = Payload.read(files);
        List<Destination> targets = outputs.stream()
                .map(output -> Destinations.of("", output.strip(), console.environment()))
                .toList();
        Set<String> chosen = new TreeSet<>(
                Splitter.on(',').trimResults().omitEmptyStrings().splitToList(String.join(",", databases)));
        if (chosen.isEmpty() && !databases.isEmpty()) {
            throw new ConfigException("--db names no database.");
        }
        try (ConnectClient client = connect.client(console)) {
            PipelineControl worker = new PipelineControl(client, timeout, console);
            Pipeline pipeline = Pipeline.of(connector.strip(), worker.connectors(), given);
            try (SinkTargets tables = new SinkTargets(pipeline, targets, kafka, UserFile.metaschema(metaschema))) {
                PipelineReload reload = new PipelineReload(worker, pipeline, tables, chosen, console);
                if (dryRun) {
                    reload.describe(url.strip());
                } else {
                    reload.run();
                }
            }
        }
        return ExitCode.OK;
    }
}
