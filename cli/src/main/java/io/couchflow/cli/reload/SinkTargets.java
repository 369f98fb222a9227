// SPDX-License-Identifier: Apache-2.0
package io.couchflow.cli.reload;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import com.google.common.collect.Iterables;
import com.google.common.collect.Maps;
import com.google.common.collect.Multimaps;
import io.couchflow.cli.connect.Payload;
import io.couchflow.cli.console.Console;
import io.couchflow.cli.options.CatalogOptions;
import io.couchflow.copy.Destination;
import io.couchflow.copy.SinkReshape;
import io.couchflow.errors.CouchflowException;
import io.couchflow.errors.InputException;
import io.couchflow.feed.connect.TransformChain;
import io.couchflow.json.Json;
import io.couchflow.sql.views.Metaschema;
import io.couchflow.tables.TableSettings;
import io.couchflow.tables.catalog.Catalog;
import io.couchflow.tables.catalog.CatalogTopic;
import io.couchflow.tables.catalog.Table;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.kafka.common.config.AbstractConfig;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.common.config.ConfigException;
import org.jspecify.annotations.Nullable;

/**
 * The catalogs and tables of a pipeline's sinks, as this machine reaches them. It connects only where a column may change
 * or the user named the targets. No login comes from a connector's config, whose references are for the workers.
 */
final class SinkTargets implements AutoCloseable {
    /**
     * A sink that writes tables.
     *
     * @param flatten the chain with the FlattenDocument that makes its rows
     * @param target null unless the user named it
     */
    record Sink(
            String name,
            TransformChain flatten,
            CatalogTopic catalog,
            @Nullable Destination target) {}

    private static final ConfigDef COLUMN_SETTINGS = TableSettings.defineColumns(new ConfigDef())
            .defineInternal(TableSettings.DELETES, ConfigDef.Type.STRING, "", ConfigDef.Importance.LOW);

    private final Pipeline pipeline;
    private final Metaschema views;
    private final List<Sink> sinks = new ArrayList<>();
    private final Map<CatalogTopic, Catalog> catalogs = new HashMap<>();

    SinkTargets(Pipeline pipeline, List<Destination> targets, CatalogOptions kafka, Metaschema views) {
        this.pipeline = pipeline;
        this.views = views;
        for (Payload sink : pipeline.sinks()) {
            TransformChain chain = pipeline.carriesRows() ? pipeline.chain() : TransformChain.of(sink.config());
            if (sink.config().containsKey("connection.url")
                    && chain.flatten().isPresent()
                    && chain.catalog().isPresent()) {
                sinks.add(new Sink(
                        sink.name(),
                        chain,
                        kafka.inPlaceOf(chain.catalog().orElseThrow()),
                        Iterables.get(targets, sinks.size(), null)));
            }
        }
        if (!targets.isEmpty() && targets.size() != sinks.size()) {
            throw new ConfigException(
                    sinks.isEmpty()
                            ? "No JDBC or Elasticsearch sink with a catalog reads this source, so --output has no use."
                            : outputsWanted());
        }
    }

    private String outputsWanted() {
        return "Give one --output for each sink, in this order: "
                + Json.quote(sinks.stream().map(Sink::name).collect(joining(", "))) + ".";
    }

    /** One of the databases whose columns the settings would change. */
    Optional<String> firstToChange(Set<String> databases) {
        return databases.stream()
                .filter(database -> reshapes(Set.of(database)).anyMatch(SinkReshape::needsTarget))
                .findFirst();
    }

    List<String> plan(Set<String> databases) {
        return each(databases, SinkReshape::plan);
    }

    List<String> begin(Set<String> databases) {
        return each(databases, SinkReshape::begin);
    }

    List<String> finish(Set<String> databases) {
        return each(databases, SinkReshape::finish);
    }

    private List<String> each(Set<String> databases, Function<SinkReshape, List<String>> step) {
        return reshapes(databases)
                .flatMap(reshape -> {
                    if (reshape.targets().isEmpty() && reshape.needsTarget()) {
                        throw new ConfigException(
                                "Columns must change, which a stock sink cannot do. " + outputsWanted());
                    }
                    return reshape.targets().isEmpty() ? Stream.of() : step.apply(reshape).stream();
                })
                .toList();
    }

    /** Sinks that share a catalog change together, because it records each change only once. */
    private Stream<SinkReshape> reshapes(Set<String> databases) {
        return Multimaps.index(sinks, Sink::catalog).asMap().values().stream().flatMap(sharing -> {
            List<Destination> targets =
                    sharing.stream().map(Sink::target).filter(Objects::nonNull).toList();
            return sharing.stream()
                    .filter(sink ->
                            sink.target() != null || !columnSettings(sink).isEmpty())
                    .limit(1)
                    .map(sink -> new SinkReshape(
                            catalog(sink),
                            tables(sink, databases),
                            TableSettings.columns(new AbstractConfig(COLUMN_SETTINGS, columnSettings(sink), false)),
                            targets,
                            views));
        });
    }

    /** What the source leaves out or masks counts too. */
    private Map<String, String> columnSettings(Sink sink) {
        Map<String, String> settings =
                new HashMap<>(Maps.filterKeys(sink.flatten().flattenSettings(), COLUMN_SETTINGS.names()::contains));
        Pipeline.beforeTopics(pipeline.source().config(), "exclude|mask.*")
                .forEach(setting ->
                        settings.merge(setting.getKey(), setting.getValue(), (own, other) -> own + "," + other));
        return Pipeline.only(settings, ".*");
    }

    private List<Table> tables(Sink sink, Set<String> databases) {
        return databases.stream()
                .map(pipeline.settings()::topic)
                .distinct()
                .flatMap(source -> catalog(sink).tablesOf(source).stream())
                .toList();
    }

    Catalog catalog(Sink sink) {
        try {
            return catalogs.computeIfAbsent(sink.catalog(), CatalogTopic::openExisting);
        } catch (InputException e) {
            throw new CouchflowException(e.getMessage()
                    + " This machine must read the catalog: see --bootstrap-servers and --catalog-config.");
        }
    }

    /** Empty unless the user named the targets. To be called before the rows are written again. */
    Optional<StrayRows> strayRows(Set<String> databases) {
        return sinks.stream().anyMatch(sink -> sink.target() != null)
                ? Optional.of(new StrayRows(pipeline, sinks, this::catalog, databases))
                : Optional.empty();
    }

    /** A line for each sink, which says how many rows a reload would write and remove. */
    List<String> count(Set<String> databases, String url, Console console) throws InterruptedException {
        List<String> lines = new ArrayList<>();
        for (Sink sink : sinks) {
            lines.add(sink.name() + ": "
                    + RowCounts.of(pipeline, url, databases, catalog(sink), requireNonNull(sink.target()), console));
        }
        return lines;
    }

    @Override
    public void close() {
        catalogs.values().forEach(Catalog::close);
    }
}
