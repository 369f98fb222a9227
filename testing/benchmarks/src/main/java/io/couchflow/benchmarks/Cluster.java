// SPDX-License-Identifier: Apache-2.0
package io.couchflow.benchmarks;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.google.common.collect.Maps;
import io.couchflow.testkit.ConnectWorker;
import io.couchflow.testkit.Kafka;
import io.couchflow.testkit.StockPlugins;
import java.io.File;
import java.io.IOException;
import java.io.Reader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.ListOffsetsOptions;
import org.apache.kafka.clients.admin.ListOffsetsResult;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.TopicPartition;

/** A broker, and a worker with the packaged plugins, Debezium's sink and any peers. */
final class Cluster implements AutoCloseable {
    final ConnectWorker worker;
    private final Admin admin =
            Admin.create(Map.of("bootstrap.servers", Kafka.shared().bootstrapServers()));

    Cluster(List<Path> peers) throws IOException {
        List<Path> plugins = new ArrayList<>(peers);
        plugins.add(StockPlugins.debeziumJdbc());
        try (Stream<Path> archives = Files.find(
                Path.of("."),
                3,
                (file, unused) -> file.toString().matches("\\./[^/]+-(connector|smt)/target/couchflow-.*\\.zip"))) {
            archives.forEach(plugins::add);
        }
        worker = ConnectWorker.start(Kafka.shared(), plugins, fencingSettings());
    }

    /** The image's settings for exactly-once sources. */
    private static Map<String, String> fencingSettings() throws IOException {
        Properties shipped = new Properties();
        try (Reader file = Files.newBufferedReader(Path.of("docker/worker.properties"))) {
            shipped.load(file);
        }
        return Maps.filterKeys(
                Maps.fromProperties(shipped), name -> name.matches("exactly.*|.*(isolation|transaction).*"));
    }

    /** A payload in {@code config/}, for this broker. */
    static Map<String, String> payload(String file) throws IOException {
        return settingsOf(new ObjectMapper().readTree(new File("config", file)));
    }

    /** The source and the sink that {@code couchflow config} writes, for this broker. */
    static List<Map<String, String>> generated(List<String> options) throws IOException, InterruptedException {
        ProcessBuilder command = new ProcessBuilder("./couchflow", "config", "--bootstrap-servers", "kafka:9092")
                .redirectError(ProcessBuilder.Redirect.DISCARD);
        command.command().addAll(options);
        Process config = command.start();
        JsonNode payloads = new ObjectMapper().readTree(config.getInputStream());
        if (config.waitFor() != 0) {
            throw new IllegalStateException(command.command() + " failed");
        }
        return payloads.valueStream().map(Cluster::settingsOf).toList();
    }

    private static Map<String, String> settingsOf(JsonNode payload) {
        Map<String, String> settings = new HashMap<>();
        payload.path("config").forEachEntry((name, value) -> settings.put(name, value.asText()));
        settings.replaceAll((name, value) ->
                name.endsWith("bootstrap.servers") ? Kafka.shared().bootstrapServers() : value);
        return settings;
    }

    /** The converters, producer and topic settings of a payload, and its connector class. */
    static Map<String, String> shippedSettings(String file) throws IOException {
        Map<String, String> settings = payload(file);
        settings.keySet()
                .removeIf(
                        name -> !name.matches("connector\\.class|producer\\..*|topic\\.creation.*|\\w+\\.converter.*"));
        if (file.endsWith("-source.json")) {
            // Only Couchflow's sources take the payload's optional settings.
            settings.put("topic.creation.default.max.message.bytes", "17825792");
        }
        return settings;
    }

    boolean has(String connectorClass) {
        return worker.request("GET", "/connector-plugins", null)
                .body()
                .findValuesAsText("class")
                .contains(connectorClass);
    }

    /** One that no topic or connector has. */
    String newPrefix() {
        return "run" + Long.toString(System.nanoTime(), Character.MAX_RADIX) + "_";
    }

    /** From posting a source's config until its topics hold so many records. */
    double load(Map<String, String> source, long records) throws Exception {
        String prefix = newPrefix();
        return time(prefix, source, "documents", () -> records(prefix) >= records);
    }

    /** From posting a source's config, under a prefix, until it is done. Its offsets outlive it. */
    double time(String prefix, Map<String, String> source, String peerTopic, Callable<Boolean> done) throws Exception {
        Map<String, String> config = new HashMap<>(source);
        config.putAll(Map.of("topic.prefix", prefix, "topics", prefix + peerTopic));
        long start = System.nanoTime();
        worker.deploy(prefix, config);
        try {
            return Bench.until(start, () -> {
                requireAlive(prefix);
                return done.call();
            });
        } finally {
            worker.delete(prefix);
        }
    }

    void requireAlive(String connector) {
        for (String trace : worker.request("GET", "/connectors/" + connector + "/status", null)
                .body()
                .findValuesAsText("trace")) {
            throw new IllegalStateException(trace.substring(Math.max(0, trace.lastIndexOf("Caused by"))));
        }
    }

    /** Those committed in the topics of a prefix, each of one partition. A transaction's marker counts as one. */
    long records(String prefix) throws ExecutionException, InterruptedException {
        Map<TopicPartition, OffsetSpec> ends = admin.listTopics().names().get().stream()
                .filter(topic -> topic.startsWith(prefix))
                .collect(Collectors.toMap(topic -> new TopicPartition(topic, 0), topic -> OffsetSpec.latest()));
        return admin
                .listOffsets(ends, new ListOffsetsOptions(IsolationLevel.READ_COMMITTED))
                .all()
                .get()
                .values()
                .stream()
                .mapToLong(ListOffsetsResult.ListOffsetsResultInfo::offset)
                .sum();
    }

    /** Creates an empty topic of one partition under a new prefix, and returns the prefix. */
    String newTopic(String name) throws ExecutionException, InterruptedException {
        String prefix = newPrefix();
        admin.createTopics(List.of(new NewTopic(prefix + name, 1, (short) 1)))
                .all()
                .get();
        return prefix;
    }

    @Override
    public void close() {
        admin.close();
        worker.close();
    }
}
