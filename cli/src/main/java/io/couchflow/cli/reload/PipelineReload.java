// SPDX-License-Identifier: Apache-2.0
package io.couchflow.cli.reload;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import com.google.common.collect.Maps;
import com.google.common.collect.Sets;
import io.couchflow.cli.connect.Payload;
import io.couchflow.cli.connect.Secrets;
import io.couchflow.cli.console.Console;
import io.couchflow.errors.CouchflowException;
import io.couchflow.feed.Position;
import io.couchflow.feed.Reconciliation;
import io.couchflow.feed.connect.TransformChain;
import io.couchflow.feed.health.Health;
import io.couchflow.feed.health.Problem;
import io.couchflow.feed.lag.LagResponse;
import io.couchflow.json.Json;
import io.couchflow.settings.Spelling;
import io.couchflow.tables.TableSettings;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.apache.kafka.common.config.ConfigException;

/**
 * The steps of a reload on a cluster. The source's task does the reconciling, once its offsets ask for it. Each step can be
 * repeated, so a run that was killed is simply run again.
 */
final class PipelineReload {
    private final PipelineControl worker;
    private final Pipeline pipeline;
    private final Payload source;
    private final SinkTargets tables;
    private final Console console;
    private final Set<String> databases;
    private final List<String> columnChanges;

    /**
     * Changes nothing, and refuses what could not be finished.
     *
     * @param chosen the databases to reload, or none for all
     */
    PipelineReload(PipelineControl worker, Pipeline pipeline, SinkTargets tables, Set<String> chosen, Console console) {
        this.worker = worker;
        this.pipeline = pipeline;
        this.source = pipeline.source();
        this.tables = tables;
        this.console = console;
        Map<String, Position> positions = worker.positions(source);
        Set<String> followed = followed(positions.keySet());
        for (String unknown : Sets.difference(chosen, followed)) {
            throw new ConfigException(Json.quote(source.name()) + " follows no database " + Json.quote(unknown) + "."
                    + Spelling.nearest(followed, unknown));
        }
        this.databases = chosen.isEmpty() ? followed : chosen;
        Set<String> others = Sets.difference(followed, databases);
        TransformChain chain = pipeline.chain();
        for (String database : Sets.intersection(followed, positions.keySet())) {
            boolean resplit = chain.hasOtherSplitThan(requireNonNull(positions.get(database)));
            if (others.contains(database) && (resplit || pipeline.changesMasks())) {
                throw affects(database);
            }
            if (resplit) {
                chain.opaqueTransform().ifPresent(name -> {
                    throw new ConfigException(
                            "The transform " + Json.quote(name) + " may rename topics, so the tables of"
                                    + " the former split cannot be emptied. Deploy a new pipeline.");
                });
            }
        }
        tables.firstToChange(others).ifPresent(database -> {
            throw affects(database);
        });
        this.columnChanges = tables.plan(databases);
        worker.validate(Stream.concat(Stream.of(source), pipeline.sinks().stream())
                .map(payload -> columnChanges.isEmpty() ? payload : withoutDeclarations(payload))
                .toList());
    }

    /** A worker refuses a declaration for as long as it contradicts the catalog. */
    private static Payload withoutDeclarations(Payload payload) {
        TransformChain chain = TransformChain.of(payload.config());
        Map<String, String> config = new HashMap<>(payload.config());
        if (chain.catalog().isPresent()) {
            chain.flatten().ifPresent(name -> config.remove("transforms." + name + "." + TableSettings.COLUMNS));
        }
        return new Payload(payload.name(), config);
    }

    private Set<String> followed(Set<String> withOffsets) {
        LagResponse answer = worker.followed(source);
        Set<String> followed = new TreeSet<>(answer.lags().keySet());
        Secrets secrets = new Secrets(source.config());
        Problem problem = answer.problem();
        if (problem != null && (followed.isEmpty() || problem.health() != Health.UNKNOWN)) {
            throw new CouchflowException(secrets.hide(problem.cause()));
        }
        if (problem != null) {
            // The worker had no time to ask for all.
            followed.addAll(Sets.difference(withOffsets, answer.gone().keySet()));
        }
        answer.gone().values().forEach(cause -> console.warn(secrets.hide(cause) + " Its copy is left as it is."));
        if (followed.isEmpty()) {
            throw new CouchflowException(Json.quote(source.name()) + " has no database to reload.");
        }
        return followed;
    }

    private static ConfigException affects(String database) {
        return new ConfigException(
                "The new settings change the tables of " + Json.quote(database) + " too. Reload without --db.");
    }

    /** @param url the source's server as this machine reaches it, or an empty text */
    void describe(String url) throws InterruptedException {
        say(columnChanges.isEmpty() ? List.of("No column would change.") : columnChanges);
        say(
                url.isEmpty()
                        ? List.of("Every row of " + String.join(", ", databases)
                                + " would be written again. To count them, and"
                                + " those that would be removed, give --url and --output.")
                        : tables.count(databases, url, console));
    }

    void run() throws InterruptedException {
        Optional<StrayRows> strays = tables.strayRows(databases);
        worker.stop(source);
        if (!columnChanges.isEmpty() && (pipeline.carriesRows() || pipeline.changesMasks())) {
            // The values that are still in the topics have the old types.
            awaitSinks(pipeline.sinks().stream()
                    .map(sink -> new Payload(sink.name(), pipeline.present(sink)))
                    .toList());
        }
        // Before any column changes, so that the rows are written again even if the connectors are resumed by hand.
        Map<String, Position> stored = worker.positions(source);
        worker.store(
                source,
                Maps.toMap(
                        databases,
                        database -> Reconciliation.EVERYTHING.reload(
                                Reconciliation.unmarked(stored.getOrDefault(database, Position.of("0"))))));
        if (!columnChanges.isEmpty()) {
            pipeline.sinks().forEach(worker::stop);
            say(tables.begin(databases));
        }
        List<Payload> sinks = pipeline.sinksDuringReload();
        // The sinks come first, so that none writes a reloaded row under its old settings.
        worker.deploy(sinks);
        worker.deploy(List.of(source));
        awaitSource();
        awaitSinks(sinks);
        if (strays.isPresent()) {
            remove(strays.orElseThrow(), sinks);
        }
        say(tables.finish(databases));
        if (!sinks.equals(pipeline.sinks())) {
            worker.deploy(pipeline.sinks());
        }
        positions()
                .forEach((database, position) -> position.get(Reconciliation.DOUBT)
                        .ifPresent(doubt -> {
                            throw new CouchflowException("Every row of " + Json.quote(database)
                                    + " was written, but rows of vanished documents may be left. " + doubt);
                        }));
        say(List.of("Reloaded " + String.join(", ", databases) + "."));
    }

    /** The source stands still meanwhile, or a tombstone could overtake a document that has come back. */
    private void remove(StrayRows strays, List<Payload> sinks) throws InterruptedException {
        worker.stop(source);
        try {
            say(strays.remove());
            awaitSinks(sinks);
            worker.store(source, strays.accept(positions()));
        } finally {
            worker.deploy(List.of(source));
        }
    }

    private void awaitSource() throws InterruptedException {
        worker.await(
                source,
                () ->
                        Maps.filterValues(positions(), position -> position.has(Reconciliation.RELOADING))
                                .entrySet()
                                .stream()
                                .limit(5)
                                .map(at ->
                                        at.getKey() + " is at " + at.getValue().number() + ".")
                                .collect(joining(" ")));
    }

    private void awaitSinks(List<Payload> sinks) throws InterruptedException {
        for (Payload sink : sinks) {
            worker.awaitCaughtUp(sink);
        }
    }

    private Map<String, Position> positions() {
        return Maps.filterKeys(worker.positions(source), databases::contains);
    }

    private void say(List<String> lines) {
        lines.forEach(line -> console.out().println(Console.printable(line)));
    }
}
