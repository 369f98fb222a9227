// SPDX-License-Identifier: Apache-2.0
package io.couchflow.tables.catalog;

import static java.util.Objects.requireNonNull;

import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ExecutionException;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.errors.TopicAuthorizationException;
import org.apache.kafka.common.errors.TopicExistsException;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;

/** Creates the catalog's topic, or checks that the one which exists keeps every entry, in one order. */
final class CatalogTopicSetup {
    private static final String POLICY = "cleanup.policy";

    /** IBM Event Streams may add this limit to a compacted topic. No catalog comes near it. */
    private static final long ENOUGH_BYTES = 1L << 30;

    private CatalogTopicSetup() {}

    /**
     * Returns whether the topic is compacted.
     *
     * @param mayCreate if false, a topic that is missing, or whose settings may not be read, counts as not compacted
     */
    static boolean prepare(CatalogTopic topic, boolean mayCreate) throws ExecutionException, InterruptedException {
        Admin admin = Admin.create(topic.client());
        try {
            return check(admin, topic.name());
        } catch (ExecutionException e) {
            if (e.getCause() instanceof UnknownTopicOrPartitionException) {
                return mayCreate && (create(admin, topic.name()) || check(admin, topic.name()));
            }
            if (!mayCreate && e.getCause() instanceof TopicAuthorizationException) {
                return false;
            }
            throw e;
        } finally {
            admin.close(Duration.ZERO);
        }
    }

    /** Compaction is the one way to keep records for ever that every managed service allows. False on a lost race. */
    private static boolean create(Admin admin, String name) throws ExecutionException, InterruptedException {
        try {
            NewTopic wanted = new NewTopic(name, Optional.of(1), Optional.empty()).configs(Map.of(POLICY, "compact"));
            admin.createTopics(List.of(wanted)).all().get();
            return true;
        } catch (ExecutionException refused) {
            if (refused.getCause() instanceof TopicExistsException) {
                return false;
            }
            throw refused;
        }
    }

    private static boolean check(Admin admin, String name) throws ExecutionException, InterruptedException {
        var description = admin.describeTopics(List.of(name)).allTopicNames().get();
        ConfigResource resource = new ConfigResource(ConfigResource.Type.TOPIC, name);
        Map<String, String> settings = new HashMap<>();
        requireNonNull(admin.describeConfigs(List.of(resource)).all().get().get(resource))
                .entries()
                .forEach(entry -> settings.put(entry.name(), entry.value()));
        String policy = settings.getOrDefault(POLICY, "delete");
        long bytes = Long.parseLong(settings.getOrDefault("retention.bytes", "-1"));
        boolean keepsAll = !policy.contains("delete")
                || ("-1".equals(settings.get("retention.ms")) && (bytes < 0 || bytes >= ENOUGH_BYTES));
        if (requireNonNull(description.get(name)).partitions().size() != 1 || !keepsAll) {
            throw new CatalogException("The catalog topic " + name + " must have one partition, and either"
                    + " cleanup.policy=compact, or retention.ms=-1 and retention.bytes=-1. Alter it, or name a new"
                    + " topic in catalog.topic.");
        }
        return policy.contains("compact");
    }
}
