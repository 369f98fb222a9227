// SPDX-License-Identifier: Apache-2.0
package io.couchflow.cli.connect;

import com.fasterxml.jackson.core.util.DefaultIndenter;
import com.fasterxml.jackson.core.util.DefaultPrettyPrinter;
import com.fasterxml.jackson.core.util.Separators;
import com.fasterxml.jackson.jr.ob.JSON;
import com.google.common.collect.ImmutableMap;
import io.couchflow.cli.console.Console;
import io.couchflow.cli.console.ExitCode;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.Callable;
import org.apache.kafka.common.config.ConfigException;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** {@code couchflow config}. */
@Command(
        mixinStandardHelpOptions = true,
        sortOptions = false,
        abbreviateSynopsis = true,
        description = {
            "Prints the payloads that run the same pipeline on Kafka Connect.",
            "It connects to nothing. Addresses are as the workers reach them, and passwords become references to the"
                    + " workers' environment."
        },
        footer = {
            "",
            "Example:",
            "  couchflow config --url http://admin@couchdb:5984 --db shop --split type \\",
            "    --output postgresql://postgres@postgres/postgres --bootstrap-servers kafka:9092 > shop.json"
        })
public final class ConfigCommand implements Callable<Integer> {
    private final Console console;

    @Mixin
    private PipelineOptions pipeline = new PipelineOptions();

    @Option(
            names = "--strimzi",
            paramLabel = "CLUSTER",
            description = "Print KafkaConnector resources for this KafkaConnect, in place of REST payloads.")
    private String strimzi = "";

    public ConfigCommand(Console console) {
        this.console = console;
    }

    @Override
    public Integer call() throws IOException {
        List<Payload> payloads = pipeline.payloads(console);
        Object json = strimzi.isBlank()
                ? payloads.stream()
                        .map(payload -> ImmutableMap.of("name", payload.name(), "config", payload.config()))
                        .toList()
                : ImmutableMap.of(
                        "apiVersion",
                        "v1",
                        "kind",
                        "List",
                        "items",
                        payloads.stream().map(this::resource).toList());
        DefaultPrettyPrinter layout = new DefaultPrettyPrinter(
                        Separators.createDefaultInstance().withObjectFieldValueSpacing(Separators.Spacing.AFTER))
                .withArrayIndenter(DefaultIndenter.SYSTEM_LINEFEED_INSTANCE);
        console.out().println(JSON.std.with(layout).asString(json));
        List<String> references = payloads.stream()
                .flatMap(payload -> payload.references().stream())
                .distinct()
                .toList();
        if (!references.isEmpty()) {
            console.warn("The workers must resolve " + String.join(" and ", references) + ".");
        }
        return ExitCode.OK;
    }

    private ImmutableMap<String, Object> resource(Payload payload) {
        if (!payload.name().matches("[a-z0-9][a-z0-9.-]*")) {
            throw new ConfigException("Kubernetes takes lower-case letters, digits and hyphens. Give such a --name.");
        }
        Map<String, String> config = new LinkedHashMap<>(payload.config());
        String type = Objects.requireNonNull(config.remove(Connector.CLASS));
        int tasks = Integer.parseInt(config.remove("tasks.max"));
        return ImmutableMap.of(
                "apiVersion",
                "kafka.strimzi.io/v1",
                "kind",
                "KafkaConnector",
                "metadata",
                ImmutableMap.of("name", payload.name(), "labels", Map.of("strimzi.io/cluster", strimzi.strip())),
                "spec",
                ImmutableMap.of("class", type, "tasksMax", tasks, "config", config));
    }
}
