// SPDX-License-Identifier: Apache-2.0
package io.couchflow.feed.lag;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toMap;

import com.google.common.base.Splitter;
import com.google.common.base.Throwables;
import com.google.common.collect.Maps;
import com.google.common.util.concurrent.UncheckedExecutionException;
import io.couchflow.feed.Lag;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.ExecutionException;
import java.util.regex.Pattern;
import java.util.regex.PatternSyntaxException;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.ListOffsetsOptions;
import org.apache.kafka.clients.admin.ListOffsetsResult.ListOffsetsResultInfo;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.config.ConfigException;
import org.apache.kafka.common.errors.RetriableException;

/** Measures a sink's topics against its committed offsets. Connect's REST API knows the offsets, but not the topics' ends. */
public final class TopicLags {
    public static final String TOPICS = "topics";
    public static final String TOPICS_REGEX = "topics.regex";
    /** What the settings of the Kafka client begin with. */
    public static final String CLIENT = "couchflow.lag.kafka.";

    private static final String TIMEOUT_MS = "5000";

    private TopicLags() {}

    public static LagResponse measure(Map<String, String> settings, Map<String, String> committed) {
        Map<String, Object> client = new HashMap<>(below(CLIENT, settings));
        client.putAll(Map.of("request.timeout.ms", TIMEOUT_MS, "default.api.timeout.ms", TIMEOUT_MS));
        try {
            Admin admin = AdminClients.of(client);
            List<TopicPartition> partitions = partitions(admin, settings);
            Map<TopicPartition, ListOffsetsResultInfo> starts = offsets(admin, partitions, OffsetSpec.earliest());
            Map<String, Lag> lags = new TreeMap<>();
            offsets(admin, partitions, OffsetSpec.latest()).forEach((partition, end) -> {
                long next = Math.max(
                        requireNonNull(starts.get(partition)).offset(),
                        Long.parseLong(committed.getOrDefault(partition.toString(), "0")));
                lags.put(partition.toString(), Lag.exactly(Math.max(0, end.offset() - next)));
            });
            return new LagResponse(lags, "", false);
        } catch (ExecutionException | UncheckedExecutionException | PatternSyntaxException e) {
            AdminClients.discard(client);
            // The message is left out, because a client quotes the settings that it cannot parse.
            Throwable cause = Throwables.getRootCause(e);
            return new LagResponse(
                    Map.of(),
                    "Kafka did not tell the ends of the topics ("
                            + cause.getClass().getSimpleName() + ").",
                    !(cause instanceof RetriableException || cause instanceof ConfigException));
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            return LagResponse.unknown("The wait for Kafka was interrupted.");
        }
    }

    /** The settings that begin with the prefix, without it. */
    public static Map<String, String> below(String prefix, Map<String, String> settings) {
        return settings.entrySet().stream()
                .filter(setting -> setting.getKey().startsWith(prefix))
                .collect(toMap(setting -> setting.getKey().substring(prefix.length()), Map.Entry::getValue));
    }

    private static List<TopicPartition> partitions(Admin admin, Map<String, String> settings)
            throws ExecutionException, InterruptedException {
        List<String> listed = Splitter.on(',').trimResults().splitToList(settings.getOrDefault(TOPICS, ""));
        Pattern regex = Pattern.compile(settings.getOrDefault(TOPICS_REGEX, "").strip());
        List<String> topics = admin.listTopics().names().get().stream()
                .filter(topic -> listed.contains(topic) || regex.matcher(topic).matches())
                .toList();
        return admin.describeTopics(topics).allTopicNames().get().values().stream()
                .flatMap(topic ->
                        topic.partitions().stream().map(part -> new TopicPartition(topic.name(), part.partition())))
                .toList();
    }

    private static Map<TopicPartition, ListOffsetsResultInfo> offsets(
            Admin admin, List<TopicPartition> partitions, OffsetSpec which)
            throws ExecutionException, InterruptedException {
        return admin.listOffsets(
                        Maps.toMap(partitions, partition -> which),
                        new ListOffsetsOptions(IsolationLevel.READ_COMMITTED))
                .all()
                .get();
    }
}
