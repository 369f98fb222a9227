// SPDX-License-Identifier: Apache-2.0
package io.couchflow.tables.routing;

import static com.google.common.base.Preconditions.checkArgument;

import com.google.common.base.Splitter;
import io.couchflow.tables.catalog.CatalogException;
import io.couchflow.tables.catalog.CatalogRetry;
import io.couchflow.tables.catalog.CatalogTopic;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ExecutionException;
import java.util.function.Consumer;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.CreateTopicsOptions;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.common.config.AbstractConfig;
import org.apache.kafka.common.errors.InvalidConfigurationException;
import org.apache.kafka.common.errors.InvalidRequestException;
import org.apache.kafka.common.errors.PolicyViolationException;
import org.apache.kafka.common.errors.TopicExistsException;
import org.jspecify.annotations.Nullable;

/**
 * Creates a source's topics ahead of the worker, with those of the optional settings that the brokers allow. The worker's
 * own {@code topic.creation.*} is all or nothing, and managed services refuse the settings that large documents and
 * slow sinks need.
 */
public final class TopicCreator implements AutoCloseable {
    public static final String OPTIONAL_SETTINGS = "topic.optional.settings";
    public static final String DEFAULTS = "topic.creation.default.";

    private static final Splitter LIST = Splitter.on(',').trimResults().omitEmptyStrings();

    private final AbstractConfig config;
    private final CatalogTopic brokers;
    private final CatalogRetry retry;
    private final Consumer<String> warnings;
    private final Set<String> known = new HashSet<>();

    private @Nullable Admin admin;
    private @Nullable Map<String, String> allowed;
    private boolean warned;

    private TopicCreator(AbstractConfig config, CatalogTopic brokers, CatalogRetry retry, Consumer<String> warnings) {
        this.config = config;
        this.brokers = brokers;
        this.retry = retry;
        this.warnings = warnings;
    }

    /** Makes no request yet. Empty without optional settings, or without the means to apply them. */
    public static Optional<TopicCreator> of(
            AbstractConfig config, @Nullable CatalogTopic brokers, CatalogRetry retry, Consumer<String> warnings) {
        if (config.getString(OPTIONAL_SETTINGS).isEmpty()) {
            return Optional.empty();
        }
        if (brokers == null || config.originalsWithPrefix(DEFAULTS).isEmpty()) {
            warnings.accept(
                    OPTIONAL_SETTINGS + " has no effect without catalog.bootstrap.servers and " + DEFAULTS + "*.");
            return Optional.empty();
        }
        return Optional.of(new TopicCreator(config, brokers, retry, warnings));
    }

    public static List<Map.Entry<String, String>> parse(String settings) {
        return LIST.splitToStream(settings).map(TopicCreator::parseOne).toList();
    }

    private static Map.Entry<String, String> parseOne(String setting) {
        List<String> parts = Splitter.on('=').trimResults().omitEmptyStrings().splitToList(setting);
        checkArgument(parts.size() == 2, "Give name=value, with commas between several.");
        return Map.entry(parts.get(0), parts.get(1));
    }

    /** Returns once the topic exists, or has been left to the worker. */
    public void ensure(String topic) {
        if (!known.contains(topic)) {
            if (!isInGroup(topic)) {
                retry.run(() -> attempt(topic));
            }
            known.add(topic);
        }
    }

    private boolean attempt(String topic) {
        try {
            return CatalogException.translating(brokers, () -> create(topic));
        } catch (CatalogException e) {
            if (e.isRetriable() || Thread.currentThread().isInterrupted()) {
                throw e;
            }
            if (!warned
                    && !(e.getCause() instanceof ExecutionException failed
                            && failed.getCause() instanceof TopicExistsException)) {
                warned = true;
                warnings.accept("The topic " + topic + " is left to the worker, without " + OPTIONAL_SETTINGS + ". "
                        + e.getMessage());
            }
            return false;
        }
    }

    private boolean create(String topic) throws ExecutionException, InterruptedException {
        if (admin == null) {
            Map<String, Object> client = new HashMap<>(brokers.client());
            client.putAll(config.originalsWithPrefix("admin.override."));
            admin = Admin.create(client);
        }
        if (allowed == null) {
            known.addAll(admin.listTopics().names().get());
            if (known.contains(topic)) {
                return false;
            }
            allowed = findAllowed(admin, topic);
        }
        admin.createTopics(List.of(newTopic(topic, allowed))).all().get();
        return true;
    }

    /** Of several values for one name, the first that is allowed counts. */
    private Map<String, String> findAllowed(Admin asked, String topic) throws ExecutionException, InterruptedException {
        Map<String, String> settings = new HashMap<>();
        config.originalsWithPrefix(DEFAULTS)
                .forEach((name, value) ->
                        settings.put(name, String.valueOf(value).strip()));
        for (Map.Entry<String, String> wanted : parse(config.getString(OPTIONAL_SETTINGS))) {
            if (settings.putIfAbsent(wanted.getKey(), wanted.getValue()) != null) {
                continue;
            }
            try {
                asked.createTopics(List.of(newTopic(topic, settings)), new CreateTopicsOptions().validateOnly(true))
                        .all()
                        .get();
            } catch (ExecutionException e) {
                Throwable refusal = e.getCause();
                if (!(refusal instanceof PolicyViolationException
                        || refusal instanceof InvalidConfigurationException
                        || refusal instanceof InvalidRequestException)) {
                    throw e;
                }
                settings.remove(wanted.getKey());
                warnings.accept(
                        "New topics go without " + wanted + ", which the brokers refuse: " + refusal.getMessage());
            }
        }
        return settings;
    }

    private static NewTopic newTopic(String name, Map<String, String> settings) {
        Map<String, String> own = new HashMap<>(settings);
        int partitions = Integer.parseInt(Objects.toString(own.remove("partitions"), "-1"));
        short replicas = Short.parseShort(Objects.toString(own.remove("replication.factor"), "-1"));
        return new NewTopic(name, partitions, replicas).configs(own);
    }

    /** A topic in one of the worker's topic.creation.groups is left to the worker, which applies that group's settings. */
    private boolean isInGroup(String topic) {
        return list("topic.creation.groups").stream()
                .filter(group -> !group.equals("default"))
                .anyMatch(group -> list("topic.creation." + group + ".include").stream()
                                .anyMatch(topic::matches)
                        && list("topic.creation." + group + ".exclude").stream().noneMatch(topic::matches));
    }

    private List<String> list(String setting) {
        return LIST.splitToList(Objects.toString(config.originals().get(setting), ""));
    }

    @Override
    public void close() {
        if (admin != null) {
            admin.close(Duration.ZERO);
        }
    }
}
