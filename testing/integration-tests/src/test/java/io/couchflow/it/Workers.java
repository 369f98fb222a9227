// SPDX-License-Identifier: Apache-2.0
package io.couchflow.it;

import com.google.common.base.Suppliers;
import com.google.common.collect.Maps;
import io.couchflow.testkit.ConnectWorker;
import io.couchflow.testkit.Kafka;
import io.couchflow.testkit.KafkaRelease;
import io.couchflow.testkit.StockPlugins;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;

/** Workers on the shared broker that load every packaged archive, and Debezium's JDBC sink. */
final class Workers {
    private static final Supplier<ConnectWorker> SHARED = Suppliers.memoize(() -> start(KafkaRelease.NEWEST, Map.of()));
    /** A worker that stored offsets only on its timer would send everything again after a kill. */
    private static final Supplier<ConnectWorker> EXACTLY_ONCE = Suppliers.memoize(() -> start(
            KafkaRelease.NEWEST,
            Map.of("exactly.once.source.support", "enabled", "offset.flush.interval.ms", "600000")));

    /** Confluent's Elasticsearch sink has no service manifest. */
    private static final Supplier<ConnectWorker> CONFLUENT = Suppliers.memoize(() -> start(
            KafkaRelease.NEWEST,
            Kafka.shared(),
            StockPlugins.confluent(),
            Map.of("plugin.discovery", "hybrid_warn"),
            Map.of()));

    private Workers() {}

    /** One worker for the whole JVM. Do not close it. */
    static ConnectWorker shared() {
        return SHARED.get();
    }

    /** Another such worker, with exactly-once support. */
    static ConnectWorker exactlyOnce() {
        return EXACTLY_ONCE.get();
    }

    /** The settings with which the shipped worker fences a source task that has been replaced. */
    static Map<String, String> shippedFencing() {
        try {
            return Maps.filterKeys(
                    ComposeFileIT.workerSettings(),
                    name -> name.matches("exactly\\.once\\..*|(producer|consumer)\\..*"));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** The only one that has Confluent's sinks, where they are at hand. */
    static ConnectWorker withEveryStockSink() {
        return StockPlugins.confluent().isEmpty() ? shared() : CONFLUENT.get();
    }

    static ConnectWorker start(KafkaRelease release, Map<String, String> settings) {
        return start(release, settings, Map.of());
    }

    static ConnectWorker start(KafkaRelease release, Map<String, String> settings, Map<String, String> environment) {
        return start(release, Kafka.shared(), settings, environment);
    }

    static ConnectWorker start(
            KafkaRelease release, Kafka kafka, Map<String, String> settings, Map<String, String> environment) {
        return start(release, kafka, List.of(), settings, environment);
    }

    private static ConnectWorker start(
            KafkaRelease release,
            Kafka kafka,
            List<Path> morePlugins,
            Map<String, String> settings,
            Map<String, String> environment) {
        List<Path> plugins = new ArrayList<>(Project.archives());
        plugins.add(StockPlugins.debeziumJdbc());
        plugins.addAll(morePlugins);
        Map<String, String> all = new HashMap<>(settings);
        all.put("config.providers", "env");
        all.put("config.providers.env.class", "org.apache.kafka.common.config.provider.EnvVarConfigProvider");
        return ConnectWorker.start(release, kafka, plugins, all, environment);
    }
}
