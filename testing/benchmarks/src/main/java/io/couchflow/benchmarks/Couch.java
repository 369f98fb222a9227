// SPDX-License-Identifier: Apache-2.0
package io.couchflow.benchmarks;

import io.couchflow.testkit.CouchDb;
import io.couchflow.testkit.CouchDbClient;
import io.couchflow.testkit.Database;
import io.couchflow.testkit.DelayProxy;
import java.net.URI;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** The CouchDB of a run, and the data sets in it. */
final class Couch {
    private static final int BATCH_CHARS = 1 << 20;

    final CouchDbClient server;
    /** With a name and password, and behind any added latency. */
    final String url;

    private final Map<String, List<Double>> drains = new HashMap<>();

    Couch(Options options) {
        server = options.couchDb == null ? CouchDb.shared() : new CouchDbClient(options.couchDb);
        int port = URI.create(server.url()).getPort();
        url = options.latencyMs == 0
                ? server.urlWithCredentials()
                : server.urlWithCredentials()
                        .replaceFirst(
                                ":\\d+$", ":" + new DelayProxy(port, Duration.ofMillis(options.latencyMs)).port());
    }

    /** Loads the data set unless an earlier run has. */
    Database database(DataSet data) {
        String name = "benchmark-" + data.name() + "-" + data.size();
        Database database = server.database(name);
        if (server.request("GET", "/_all_dbs", null)
                .valueStream()
                .anyMatch(known -> known.asText().equals(name))) {
            if (server.request("GET", database.path(), null).path("doc_count").asInt() >= data.size()) {
                return database;
            }
            database.drop();
        }
        server.createDatabase(name, 2);
        write(
                data.updated() ? batch -> database.replicate(String.join(",", batch)) : database::write,
                data.documents().get());
        return database;
    }

    static void write(Database database, Stream<String> documents) {
        write(database::write, documents);
    }

    private static void write(Consumer<List<String>> writer, Stream<String> documents) {
        List<String> batch = new ArrayList<>();
        int chars = 0;
        for (Iterator<String> left = documents.iterator(); left.hasNext(); ) {
            String document = left.next();
            batch.add(document);
            chars += document.length();
            if (chars >= BATCH_CHARS || !left.hasNext()) {
                writer.accept(batch);
                batch.clear();
                chars = 0;
            }
        }
    }

    /** A data set is drained once for each round, and all its benchmarks share those times. */
    Bench.Timed drain(DataSet data) {
        Database database = database(data);
        List<Double> times = drains.computeIfAbsent(database.name(), unused -> new ArrayList<>());
        AtomicInteger round = new AtomicInteger();
        return () -> {
            if (round.get() == times.size()) {
                times.add(Drain.curl(List.of(url(database, Drain.DOCUMENTS))));
            }
            return times.get(round.getAndIncrement());
        };
    }

    String url(Database database, String rest) {
        return url + database.path() + rest;
    }
}
