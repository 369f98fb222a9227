// SPDX-License-Identifier: Apache-2.0
package io.couchflow.benchmarks;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.couchflow.testkit.CouchDb;
import io.couchflow.testkit.CouchDbClient;
import io.couchflow.testkit.CouchDbCluster;
import io.couchflow.testkit.Database;
import io.couchflow.testkit.DelayProxy;
import java.net.URI;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** The CouchDB of a run, and the data sets in it. */
final class Couch {
    private static final int BATCH_CHARS = 1 << 20;

    final CouchDbClient server;
    /** With a name and password, and behind any added latency. */
    final String url;

    Couch(Options options) {
        server = options.couchDb != null
                ? new CouchDbClient(options.couchDb)
                : options.cluster ? CouchDbCluster.shared() : CouchDb.shared();
        int port = URI.create(server.url()).getPort();
        url = options.latencyMs == 0
                ? server.urlWithCredentials()
                : server.urlWithCredentials()
                        .replaceFirst(
                                ":\\d+$", ":" + new DelayProxy(port, Duration.ofMillis(options.latencyMs)).port());
    }

    /** Loads the data set unless an earlier run has. */
    @CanIgnoreReturnValue
    Database database(DataSet data) {
        Database database = server.database("benchmark-" + data.name() + "-" + data.size());
        if (!holds(database, data.size())) {
            load(database, 2, data);
        }
        return database;
    }

    boolean holds(Database database, int documents) {
        return count(database) >= documents;
    }

    /** Replaces the database. */
    void load(Database database, int shards, DataSet data) {
        if (count(database) >= 0) {
            database.drop();
        }
        server.createDatabase(database.name(), shards);
        write(
                data.updated() ? batch -> database.replicate(String.join(",", batch)) : database::write,
                data.documents().get());
    }

    /** Its documents, or -1 if it is missing. */
    private int count(Database database) {
        return server.request("POST", "/_dbs_info", Map.of("keys", List.of(database.name())))
                .at("/0/info/doc_count")
                .asInt(-1);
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

    String url(Database database, String rest) {
        return url + database.path() + rest;
    }
}
