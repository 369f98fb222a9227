// SPDX-License-Identifier: Apache-2.0
package io.couchflow.cli.options;

import com.google.common.collect.Maps;
import io.couchflow.copy.CopyPlan;
import io.couchflow.copy.UnusedSettings;
import io.couchflow.errors.CouchflowException;
import io.couchflow.errors.InputException;
import io.couchflow.tables.catalog.Catalog;
import io.couchflow.tables.catalog.CatalogTopic;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import org.apache.kafka.common.config.ConfigException;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options that say where a cluster keeps its catalog, for every command that reads it. */
public final class CatalogOptions {

    @Option(
            names = {"--catalog-servers", "--bootstrap-servers", "--bootstrap-server"},
            paramLabel = "HOST:PORT",
            description = "The Kafka brokers that keep the catalog, with commas between them.")
    private String servers = "";

    @Option(
            names = "--catalog-topic",
            paramLabel = "TOPIC",
            description = "The catalog's topic (default: " + CatalogTopic.DEFAULT_NAME + ").")
    private String topic = "";

    @Option(
            names = "--catalog-config",
            paramLabel = "FILE",
            description = "A properties file with Kafka client settings, for TLS and SASL. They may begin with "
                    + KafkaSettings.PREFIX)
    private @Nullable Path file;

    /** Whether the user has pointed at a catalog. */
    public boolean isGiven() {
        return !servers.isBlank() || !topic.isBlank() || file != null;
    }

    /** Reads the catalog to its end. It creates no topic, and the catalog refuses to claim anything. */
    public Catalog open() {
        return open(CatalogTopic::openReadOnly);
    }

    /** A connector's catalog as this machine reaches it. Only its address and name are taken over, where the options give none. */
    public CatalogTopic inPlaceOf(CatalogTopic onWorker) {
        return topic(Maps.filterKeys(onWorker.client(), KafkaSettings.SERVERS::equals), onWorker.name());
    }

    private CatalogTopic topic(Map<String, Object> defaults, String defaultName) {
        Map<String, Object> client =
                new HashMap<>(Map.of("default.api.timeout.ms", "15000", "request.timeout.ms", "15000"));
        client.putAll(defaults);
        client.putAll(KafkaSettings.of(servers, file));
        Object topicInFile = client.remove("topic");
        if (!client.containsKey(KafkaSettings.SERVERS)) {
            throw new ConfigException("Name the brokers that keep the catalog in --catalog-servers.");
        }
        return new CatalogTopic((topic.isBlank() ? Objects.toString(topicInFile, defaultName) : topic).strip(), client);
    }

    /** The opener is one of {@link CatalogTopic}'s ways to open it. */
    public Catalog open(Function<CatalogTopic, Catalog> opener) {
        try {
            return opener.apply(topic(Map.of(), CatalogTopic.DEFAULT_NAME));
        } catch (InputException e) {
            throw failure(e);
        }
    }

    /** A catalog's failure is not a document's, and so does not get that exit code. */
    public static CouchflowException failure(InputException cause) {
        return new CouchflowException(String.valueOf(cause.getMessage()));
    }

    /** For a command that looks at a cluster's tables from outside. */
    public static void refuseTaskSettings(CopyPlan plan) {
        UnusedSettings.refuseTaskSettings(plan, "Use --catalog-servers, --catalog-topic and --catalog-config.");
    }
}
