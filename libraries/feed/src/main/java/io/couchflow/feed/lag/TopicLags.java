// SPDX-License-Identifier: Apache-2.0
package io.couchflow.feed.lag;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toMap;

import com.google.common.base.Splitter;
import com.google.common.base.Throwables;
import com.google.common.collect.Maps;
import com.google.common.util.concurrent.UncheckedExecutionException;
import io.couchflow.feed.Lag;
import io.couchflow.feed.Position;
import io.couchflow.feed.health.Health;
import io.couchflow.feed.health.Problem;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import java.util.regex.Pattern;
import java.util.regex.PatternSyntaxException;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.AdminClientConfig;
import org.apache.kafka.clients.admin.ListOffsetsOptions;
import org.apache.kafka.clients.admin.ListOffsetsResult.ListOffsetsResultInfo;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.config.ConfigException;
import org.apache.kafka.common.errors.RetriableException;
import org.jspecify.annotations.Nullable;

/** Measures a sink's topics against its committed offsets. Connect's REST API knows the offsets, but not the topics' ends. */
public final class TopicLags {
    public static final String TOPICS = "topics";
    public static final String TOPICS_REGEX = "topics.regex";
    /** What the settings of the Kafka client begin with. */
    public static final String CLIENT = "couchflow.lag.kafka.";

    /** The sink's consumer group. */
    public static final String GROUP = "couchflow.lag.group";

    private static final String TIMEOUT_MS = "5000";

    private TopicLags() {}

    /** It counts from the given offsets if the group's cannot be read. */
    public static LagResponse measure(Map<String, String> settings, Map<String, Position> given) {
        Map<String, Object> client = new HashMap<>(below(CLIENT, settings));
        client.putAll(Map.of("request.timeout.ms", TIMEOUT_MS, "default.api.timeout.ms", TIMEOUT_MS));
        try {
            return measure(BrokerClients.of(client), settings, given);
        } catch (ExecutionException | UncheckedExecutionException | PatternSyntaxException e) {
            // The message is left out, because a client quotes the settings that it cannot parse.
            Throwable failure = Throwables.getRootCause(e);
            String cause = "Kafka at " + client.get(AdminClientConfig.BOOTSTRAP_SERVERS_CONFIG)
                    + " did not tell the ends of the topics ("
                    + failure.getClass().getSimpleName() + ").";
            if (failure instanceof RetriableException) {
                return LagResponse.failed(brokersAway(cause), false);
            }
            BrokerClients.discard(client);
            return LagResponse.failed(
                    new Problem(Health.UNKNOWN, cause, "Give --bootstrap-servers and --kafka-config."),
                    !(failure instanceof ConfigException));
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            return LagResponse.unknown("The wait for Kafka was interrupted.", "");
        }
    }

    static Problem brokersAway(String cause) {
        return new Problem(
                Health.UNREACHABLE,
                cause,
                "Start the brokers, or mend the way to them. Connectors go on by themselves.");
    }

    private static LagResponse measure(BrokerClients kafka, Map<String, String> settings, Map<String, Position> given)
            throws ExecutionException, InterruptedException {
        List<TopicPartition> partitions = partitions(kafka.admin(), settings);
        Map<String, Position> stored = committed(kafka.admin(), settings.get(GROUP));
        Map<String, Position> committed = stored == null ? given : stored;
        Map<TopicPartition, ListOffsetsResultInfo> starts = offsets(kafka.admin(), partitions, OffsetSpec.earliest());
        Map<TopicPartition, Lag> counted = new HashMap<>();
        offsets(kafka.admin(), partitions, OffsetSpec.latest()).forEach((partition, end) -> {
            long next = Math.max(
                    requireNonNull(starts.get(partition)).offset(),
                    committed
                            .getOrDefault(partition.toString(), Position.of("0"))
                            .number());
            counted.put(partition, Lag.upTo(Math.max(0, end.offset() - next), end.offset()));
        });
        Map<String, Lag> lags = new HashMap<>();
        kafka.waiting().refine(counted).forEach((partition, lag) -> lags.put(partition.toString(), lag));
        return new LagResponse(lags, Map.of(), stored, null, false);
    }

    /** Null if this client may not see the group, or if it has no offsets: the worker may have given the sink another. */
    private static @Nullable Map<String, Position> committed(Admin admin, @Nullable String group)
            throws ExecutionException, InterruptedException {
        if (group == null) {
            return null;
        }
        Map<String, Position> found = new HashMap<>();
        try {
            admin.listConsumerGroupOffsets(group)
                    .partitionsToOffsetAndMetadata()
                    .get()
                    .forEach((partition, offset) -> {
                        if (offset != null) {
                            found.put(partition.toString(), Position.of(String.valueOf(offset.offset())));
                        }
                    });
        } catch (ExecutionException e) {
            if (e.getCause() instanceof RetriableException) {
                throw e;
            }
            return null;
        }
        return found.isEmpty() ? null : found;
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
