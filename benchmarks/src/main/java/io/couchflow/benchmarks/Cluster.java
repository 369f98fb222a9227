// SPDX-License-Identifier: Apache-2.0
package io.couchflow.benchmarks;

import com.fasterxml.jackson.databind.ObjectMapper;
import io.couchflow.testkit.ConnectWorker;
import io.couchflow.testkit.Kafka;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.common.TopicPartition;

/** A broker, and a worker with the packaged plugins and any peers. */
final class Cluster implements AutoCloseable {
    private static final Duration PATIENCE = Duration.ofMinutes(30);

    final ConnectWorker worker;
    private final Admin admin =
            Admin.create(Map.of("bootstrap.servers", Kafka.shared().bootstrapServers()));
    private int topics;

    Cluster(List<Path> peers) throws IOException {
        try (Stream<Path> archives = Files.find(
                Path.of("."), 3, (file, unused) -> file.toString().matches("\\./[^/]+/target/couchflow-.*\\.zip"))) {
            worker = ConnectWorker.start(
                    Kafka.shared(), Stream.concat(archives, peers.stream()).toList(), Map.of());
        }
    }

    /** The converters and producer settings of a payload in {@code config/}, and its connector class. */
    static Map<String, String> shippedSettings(String payload) throws IOException {
        Map<String, String> settings = new HashMap<>();
        new ObjectMapper()
                .readTree(new File("config", payload)).path("config").properties().stream()
                        .filter(setting ->
                                setting.getKey().matches("connector\\.class|producer\\..*|\\w+\\.converter.*"))
                        .forEach(setting -> settings.put(
                                setting.getKey(), setting.getValue().asText()));
        return settings;
    }

    /** Creates an empty topic of one partition, whose name begins with a prefix that no other has. Returns the prefix. */
    String newTopic(String name) throws ExecutionException, InterruptedException {
        String prefix = "run" + topics++ + "_";
        admin.createTopics(List.of(new NewTopic(prefix + name, 1, (short) 1)))
                .all()
                .get();
        return prefix;
    }

    /** From posting a source's config until the topic holds so many records. */
    double load(Map<String, String> source, String topicName, long records) throws Exception {
        String prefix = newTopic(topicName);
        Map<String, String> config = new HashMap<>(source);
        config.put("topic.prefix", prefix);
        TopicPartition partition = new TopicPartition(prefix + topicName, 0);
        long start = System.nanoTime();
        worker.deploy(prefix, config);
        while (admin.listOffsets(Map.of(partition, OffsetSpec.latest()))
                        .partitionResult(partition)
                        .get()
                        .offset()
                < records) {
            if (Bench.secondsSince(start) > PATIENCE.toSeconds()) {
                throw new IllegalStateException(worker.awaitFailure(prefix));
            }
            Thread.sleep(50);
        }
        double seconds = Bench.secondsSince(start);
        worker.delete(prefix);
        return seconds;
    }

    @Override
    public void close() {
        admin.close();
        worker.close();
    }
}
