// SPDX-License-Identifier: Apache-2.0
package io.couchflow.cli.ddl;

import static java.util.stream.Collectors.partitioningBy;

import io.couchflow.cli.console.Console;
import io.couchflow.cli.options.CatalogOptions;
import io.couchflow.cli.options.SourceOptions;
import io.couchflow.copy.CopyPlan;
import io.couchflow.copy.SourceSample;
import io.couchflow.copy.UnusedSettings;
import io.couchflow.errors.CouchflowException;
import io.couchflow.feed.FeedSettings;
import io.couchflow.json.Json;
import io.couchflow.tables.catalog.Catalog;
import io.couchflow.tables.catalog.CatalogTopic;
import io.couchflow.tables.catalog.Column;
import io.couchflow.tables.catalog.MemoryCatalogLog;
import io.couchflow.tables.catalog.TableNames;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.apache.kafka.common.config.ConfigException;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/** The options that say where the tables come from: a cluster's catalog, a sample of the source, or both. */
final class LayoutOptions {
    @Spec
    private CommandSpec own = CommandSpec.create();

    @Mixin
    private CatalogOptions catalog = new CatalogOptions();

    @Option(
            names = "--topic-prefix",
            paramLabel = "PREFIX",
            description = "The source connector's topic.prefix (default: couch_, as in the payloads).")
    private String prefix = "couch_";

    @Option(
            names = "--sample",
            paramLabel = "N",
            description = "How many documents to read from each database that --db names (default: 10000).")
    private int size = 10_000;

    @Mixin
    private SourceOptions source = new SourceOptions();

    boolean isGiven() {
        return catalog.isGiven() || isSampled();
    }

    void refuseAll(String reason) {
        for (OptionSpec option : own.options()) {
            if (hasOption(option.longestName())) {
                throw new ConfigException(option.longestName() + " does nothing here. " + reason);
            }
        }
    }

    private boolean hasOption(String name) {
        return !own.findOption(name).originalStringValues().isEmpty();
    }

    String topicPrefix(Console console) {
        if (!isSampled() && hasOption("--sample")) {
            throw new ConfigException("--sample does nothing without --db.");
        }
        String text = isSampled()
                ? Objects.toString(source.plan(console).config().originals().get(FeedSettings.TOPIC_PREFIX), prefix)
                : prefix;
        if (hasOption("--topic-prefix") && !text.strip().equals(prefix.strip())) {
            throw new ConfigException("--topic-prefix and --set " + FeedSettings.TOPIC_PREFIX + " differ. Give one.");
        }
        if (!text.strip().matches("[\\w.-]{0,200}")) {
            throw new ConfigException(
                    "--topic-prefix takes up to 200 ASCII letters, digits, dots, hyphens and underscores.");
        }
        return text.strip();
    }

    List<SinkTable> read(Console console) throws InterruptedException {
        if (!isGiven()) {
            throw new ConfigException("Name a cluster's catalog with --catalog-servers, a database to sample with --db,"
                    + " or both. See couchflow ddl --help.");
        }
        String topicPrefix = topicPrefix(console);
        if (isSampled()) {
            return sample(source.plan(console), topicPrefix, console);
        }
        try (Catalog found = catalog.open()) {
            List<String> sources = found.sources().stream()
                    .filter(topic -> topic.startsWith(topicPrefix))
                    .toList();
            if (sources.isEmpty()) {
                throw new CouchflowException("The catalog has no table of a topic that begins with "
                        + Json.quote(topicPrefix) + ". Check --topic-prefix, or add --db to sample the source.");
            }
            return layouts(found, sources);
        }
    }

    private List<SinkTable> sample(CopyPlan plan, String topicPrefix, Console console) throws InterruptedException {
        if (size < 1) {
            throw new ConfigException("--sample must be at least 1.");
        }
        if (hasOption("--metaschema")) {
            throw new ConfigException("--metaschema does nothing here. Give it to couchflow views.");
        }
        CatalogOptions.refuseTaskSettings(plan);
        UnusedSettings.refuseOnCluster(plan);
        // Before a topic is created.
        plan.check(console::warn, () -> false);
        try (Catalog found = catalog.isGiven()
                ? catalog.open(CatalogTopic::open)
                : new Catalog(new MemoryCatalogLog(), TableNames.CLUSTER)) {
            SourceSample sample = new SourceSample(plan, found, topicPrefix, size, console::warn);
            return layouts(found, sample.take());
        }
    }

    private List<SinkTable> layouts(Catalog found, List<String> sources) {
        return sources.stream()
                .flatMap(topic -> found.tablesOf(topic).stream())
                .map(table -> {
                    Map<Boolean, List<Column>> bySureName = table.columns().stream()
                            .collect(partitioningBy(column -> catalog.isGiven() || column.role() != Column.Role.FIELD));
                    return new SinkTable(
                            table.name(),
                            bySureName.getOrDefault(true, List.of()),
                            bySureName.getOrDefault(false, List.of()));
                })
                .sorted(Comparator.comparing(SinkTable::name))
                .toList();
    }

    private boolean isSampled() {
        return Objects.requireNonNull(own.mixins().get("source")).options().stream()
                .anyMatch(option -> !option.originalStringValues().isEmpty());
    }
}
