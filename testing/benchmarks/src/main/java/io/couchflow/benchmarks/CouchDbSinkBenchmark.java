// SPDX-License-Identifier: Apache-2.0
package io.couchflow.benchmarks;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.google.common.collect.Lists;
import com.google.common.io.MoreFiles;
import com.google.common.io.RecursiveDeleteOption;
import com.google.common.util.concurrent.Futures;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.couchflow.benchmarks.Figures.Figure;
import io.couchflow.testkit.CouchDbClient;
import io.couchflow.testkit.Database;
import io.couchflow.testkit.Kafka;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.StringSerializer;

/**
 * A topic into an empty database, and then an update of every document, beside curl posting ready bodies and IBM's
 * sink. A sink has one task on a warm worker, and is timed from its first stored document to its last.
 */
final class CouchDbSinkBenchmark {
    /** As the sink's defaults. */
    private static final int BATCH = 1000;

    private static final int REQUESTS = 4;

    /** The same documents twice, each in a topic of one partition. */
    private record Load(List<String> ids, List<String> documents, String inserts, String updates) {}

    private final Bench bench;
    private final Cluster cluster;
    private final CouchDbClient server;

    private CouchDbSinkBenchmark(Bench bench) throws IOException {
        this.bench = bench;
        this.cluster = bench.cluster();
        this.server = bench.couch().server;
    }

    static void run(Bench bench) throws Exception {
        CouchDbSinkBenchmark benchmark = new CouchDbSinkBenchmark(bench);
        for (DataSet data : bench.allDataSets()) {
            Load load = benchmark.load(data.documents().get().toList());
            // Until then, compiling takes more of the worker's time than the sink does.
            benchmark.round(load);
            bench.inRounds(() -> benchmark
                    .round(load)
                    .forEach((name, rate) -> bench.figures.add(
                            "couchdb-sink " + data + " " + name, new Figure("%,.0f documents/s", rate))));
        }
    }

    @CanIgnoreReturnValue
    private Map<String, Double> round(Load load) throws Exception {
        Map<String, Double> rates = new LinkedHashMap<>();
        int records = load.ids().size();
        Database db = server.createDatabase();
        rates.put("inserts, curl", curl(db, load.documents()));
        rates.put("updates, curl", curl(db, readyUpdates(db, load)));
        db.drop();
        db = server.createDatabase();
        rates.put("inserts, sink", deploy(ours(db), load.inserts(), db, records));
        rates.put("updates, sink", deploy(ours(db), load.updates(), db, records));
        db.drop();
        if (cluster.has(Cloudant.SINK_CLASS) && bench.timesPeers()) {
            db = server.createDatabase();
            rates.put("inserts, IBM's sink", deploy(Cloudant.sink(bench, db), load.inserts(), db, records));
            db.drop();
        }
        return rates;
    }

    private Load load(List<String> documents) throws Exception {
        ObjectMapper json = new ObjectMapper();
        List<String> ids = new ArrayList<>();
        for (String document : documents) {
            ids.add(json.readTree(document).path("_id").asText());
        }
        return new Load(
                ids,
                documents,
                topic(ids, documents),
                topic(ids, Lists.transform(documents, document -> updated(document, ""))));
    }

    private String topic(List<String> ids, List<String> documents) throws Exception {
        String topic = cluster.newTopic("documents") + "documents";
        Map<String, Object> settings = Map.of(
                "bootstrap.servers",
                Kafka.shared().bootstrapServers(),
                "batch.size",
                262_144,
                "max.in.flight.requests.per.connection",
                1);
        try (var producer = new KafkaProducer<>(settings, new StringSerializer(), new StringSerializer())) {
            IntStream.range(0, ids.size())
                    .mapToObj(i -> producer.send(new ProducerRecord<>(topic, ids.get(i), documents.get(i))))
                    .toList()
                    .forEach(Futures::getUnchecked);
        }
        return topic;
    }

    /** Curl is given each {@code _rev}, which the sink has to look up. */
    private List<String> readyUpdates(Database db, Load load) {
        Map<String, String> revs = new HashMap<>();
        for (JsonNode row :
                server.request("GET", db.path() + "/_all_docs", null).path("rows")) {
            revs.put(row.path("id").asText(), row.at("/value/rev").asText());
        }
        return IntStream.range(0, load.ids().size())
                .mapToObj(i -> updated(
                        load.documents().get(i),
                        "\"_rev\":\"" + revs.get(load.ids().get(i)) + "\","))
                .toList();
    }

    private static String updated(String document, String moreFields) {
        return "{" + moreFields + "\"updated\":true," + document.substring(1);
    }

    private double curl(Database db, List<String> documents) throws Exception {
        Path folder = Files.createTempDirectory("couchflow-bodies");
        try {
            List<String> arguments =
                    new ArrayList<>(List.of("--parallel", "--parallel-immediate", "--parallel-max", "" + REQUESTS));
            for (List<String> batch : Lists.partition(documents, BATCH)) {
                Path body = Files.writeString(
                        folder.resolve("body" + arguments.size()), "{\"docs\":[" + String.join(",", batch) + "]}");
                arguments.addAll(List.of(
                        "--json",
                        "@" + body,
                        "--no-progress-meter",
                        bench.couch().url(db, "/_bulk_docs"),
                        "--next"));
            }
            long before = revisions(db);
            double seconds = Drain.curl(arguments.subList(0, arguments.size() - 1));
            if (revisions(db) != before + documents.size()) {
                throw new IllegalStateException("CouchDB refused some of curl's documents.");
            }
            return documents.size() / seconds;
        } finally {
            MoreFiles.deleteRecursively(folder, RecursiveDeleteOption.ALLOW_INSECURE);
        }
    }

    private double deploy(Map<String, String> config, String topic, Database db, int records) throws Exception {
        String name = cluster.newPrefix();
        long before = revisions(db);
        config.put("topics", topic);
        cluster.worker.deploy(name, config);
        try {
            Bench.until(System.nanoTime(), () -> {
                cluster.requireAlive(name);
                return revisions(db) > before;
            });
            long first = revisions(db);
            long start = System.nanoTime();
            // Each look costs the server, so they grow frequent only near the end.
            for (long left = before + records - first; left > 0; left = before + records - revisions(db)) {
                cluster.requireAlive(name);
                Thread.sleep(Math.max(20, left / 50));
            }
            return (before + records - first) / Bench.secondsSince(start);
        } finally {
            cluster.worker.delete(name);
        }
    }

    /** How many have been written, which on one node is the number in front of the seq. */
    private long revisions(Database db) {
        return Long.parseLong(server.request("GET", db.path(), null)
                .path("update_seq")
                .asText()
                .replaceFirst("-.*", ""));
    }

    private Map<String, String> ours(Database db) throws IOException {
        Map<String, String> config = Cluster.shippedSettings("couchdb-sink.json");
        config.put("couchdb.url", bench.couch().url);
        config.put("couchdb.database", db.name());
        return config;
    }
}
