// SPDX-License-Identifier: Apache-2.0
package io.couchflow.couchdb;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.jr.ob.JSON;
import com.google.common.collect.HashBasedTable;
import com.google.common.collect.Table;
import io.couchflow.feed.Change;
import io.couchflow.feed.ChangePage;
import io.couchflow.feed.FeedReader;
import io.couchflow.feed.FeedSettings;
import io.couchflow.feed.Position;
import io.couchflow.feed.ReaderListener;
import io.couchflow.feed.ReaderSettings;
import io.couchflow.feed.SourceMessages;
import io.couchflow.feed.TaskAssignment;
import io.couchflow.feed.reconcile.Observation;
import io.couchflow.feed.reconcile.ReconcilingSource;
import io.couchflow.testkit.CouchDb;
import io.couchflow.testkit.CouchDbClient;
import io.couchflow.testkit.Database;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.apache.kafka.common.config.AbstractConfig;

/** What a compacted topic would hold: the source's pages, applied in order. */
final class Mirror implements AutoCloseable {
    static final Duration PATIENCE = Duration.ofMinutes(2);
    private static final ObjectMapper JSON = new ObjectMapper();

    /** By database, then by id. */
    final Map<String, Map<String, JsonNode>> databases = new HashMap<>();

    final List<Change> changes = new ArrayList<>();
    final List<String> warnings = new CopyOnWriteArrayList<>();
    final Map<String, Position> positions = new ConcurrentHashMap<>();

    private final Table<String, String, String> revisions = HashBasedTable.create();
    private final Map<String, String> settings = new HashMap<>();
    private ReconcilingSource source;
    private FeedReader reader;

    /** Follows a database of the shared server. The further texts are the names and values of settings. */
    static Mirror of(Database database, String... settings) {
        return new Mirror(CouchDb.shared())
                .with("couchdb.databases", database.name())
                .with(settings);
    }

    Mirror(CouchDbClient couch) {
        with("couchdb.url", couch.url(), "couchdb.username", couch.username(), "couchdb.password", couch.password());
    }

    /** Takes effect as a restart from the stored positions would. */
    Mirror with(String... namesAndValues) {
        close();
        for (int i = 0; i < namesAndValues.length; i += 2) {
            settings.put(namesAndValues[i], namesAndValues[i + 1]);
        }
        return this;
    }

    Map<String, String> settings() {
        return settings;
    }

    /** What the check of the settings finds, by setting. */
    Map<String, String> problems() {
        Map<String, String> problems = new HashMap<>();
        CouchDbSource.check(new AbstractConfig(CouchDbSettings.definition(), settings, false), problems::put);
        return problems;
    }

    /** The databases that a start would find. */
    Set<String> listed() {
        AbstractConfig config = new AbstractConfig(CouchDbSettings.definition(), settings, false);
        try (CouchDbSource source =
                new CouchDbSource(config, TaskAssignment.ALL, new SourceMessages(warnings::add, ""), names -> false)) {
            return source.awaitChanged();
        } catch (InterruptedException e) {
            throw new IllegalStateException(e);
        }
    }

    /** Restarts, and reads until the first page that says it has caught up. */
    Mirror catchUp() {
        close();
        ChangePage page;
        do {
            page = poll(PATIENCE);
        } while (!page.caughtUp());
        return this;
    }

    void readUntil(BooleanSupplier done) {
        Instant deadline = Instant.now().plus(PATIENCE);
        while (!done.getAsBoolean()) {
            assertThat(Instant.now()).as("the time, with warnings %s", warnings).isBefore(deadline);
            poll(Duration.ofMillis(50));
        }
    }

    /** The documents of the only database. */
    Map<String, JsonNode> documents() {
        return documents(settings.get("couchdb.databases"));
    }

    Map<String, JsonNode> documents(String database) {
        return databases.computeIfAbsent(database, name -> new HashMap<>());
    }

    List<String> tombstones() {
        return changes.stream()
                .filter(change -> change.json() == null)
                .map(Change::id)
                .toList();
    }

    Position position() {
        return positions.get(settings.get("couchdb.databases"));
    }

    static JsonNode json(String text) {
        try {
            return JSON.readTree(text);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    static String text(Object value) {
        return JSON.valueToTree(value).toString();
    }

    /** A document with an id, and fields in which single quotes stand for double ones. */
    static String doc(String id, String fields) {
        return "{\"_id\":" + JSON.valueToTree(id) + (fields.isEmpty() ? "" : "," + fields.replace('\'', '"')) + "}";
    }

    static List<String> docs(int count, IntFunction<String> fields) {
        return IntStream.range(0, count)
                .mapToObj(i -> doc("d" + i, fields.apply(i)))
                .toList();
    }

    private ChangePage poll(Duration timeout) {
        if (reader == null) {
            AbstractConfig config = new AbstractConfig(CouchDbSettings.definition(), settings, false);
            FeedSettings feed = new FeedSettings(config);
            source = new ReconcilingSource(
                    new CouchDbSource(
                            config,
                            TaskAssignment.ALL,
                            new SourceMessages(warnings::add, "Reload it."),
                            names -> names.stream().anyMatch(positions::containsKey)),
                    this::readRows,
                    feed.retryTimeout(),
                    warnings::add);
            reader = new FeedReader(
                    source,
                    names -> positions,
                    new ReaderSettings(feed.connections(), feed::batchSize, feed.retryTimeout()),
                    warnings::add,
                    new ReaderListener() {});
        }
        try {
            ChangePage page = reader.poll(timeout);
            if (page != null) {
                apply(page);
                source.written(page);
            }
            return page;
        } catch (InterruptedException e) {
            throw new IllegalStateException(e);
        }
    }

    private synchronized void readRows(String database, Consumer<Observation> rows) {
        revisions
                .row(database)
                .forEach((id, rev) -> rows.accept(Observation.row(database, id, id, rev, "", "topic", false)));
    }

    private synchronized void apply(ChangePage page) {
        changes.addAll(page.changes());
        for (Change change : page.changes()) {
            revisions
                    .row(page.database())
                    .compute(change.id(), (id, old) -> change.json() == null ? null : change.rev());
            documents(page.database())
                    .compute(
                            change.id(),
                            (id, old) -> change.json() == null ? null : json(new String(change.json(), UTF_8)));
        }
        positions.put(page.database(), Position.fromOffset(page.to().toOffset()));
    }

    @Override
    public void close() {
        if (reader != null) {
            reader.close();
            reader = null;
        }
    }
}
