// SPDX-License-Identifier: Apache-2.0
package io.couchflow.couchbase.connection;

import com.couchbase.client.core.env.ConnectionStringPropertyLoader;
import com.couchbase.client.core.env.TimeoutConfig;
import com.couchbase.client.core.error.CouchbaseException;
import com.couchbase.client.java.Cluster;
import com.couchbase.client.java.ClusterOptions;
import com.couchbase.client.java.Collection;
import com.couchbase.client.java.env.ClusterEnvironment;
import com.google.common.collect.Comparators;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.function.Consumer;

/** A cluster with an SDK environment of its own, so that one worker can serve several clusters. */
public record Connection(ConnectionSettings settings, Cluster cluster) implements AutoCloseable {
    /** Within the five seconds that a worker gives a task to stop. */
    private static final Duration CLOSE_TIMEOUT = Duration.ofSeconds(2);

    static {
        // Otherwise the SDK warns of each connection after a JVM's first.
        Cluster.maxAllowedInstances(Integer.MAX_VALUE);
    }

    /** Connects in the background, and again whenever the connection is lost. */
    public static Connection open(ConnectionSettings settings) {
        settings.check((setting, message) -> {
            throw new ConnectionException(setting, message);
        });
        ClusterOptions options = ClusterOptions.clusterOptions(Credentials.login(settings));
        ClusterEnvironment environment = environment(settings);
        try {
            String nodes = settings.addresses().withParams(Map.of()).original();
            return new Connection(settings, Cluster.connect(nodes, options.environment(environment)));
        } catch (CouchbaseException e) {
            shutDown(environment);
            throw refused(e);
        }
    }

    /** For {@code validate()}: reports by setting what keeps a connection from opening, or what the caller's own checks throw. */
    public static void check(
            ConnectionSettings settings, BiConsumer<String, String> problems, Consumer<Connection> checks) {
        Map<String, String> found = new LinkedHashMap<>();
        settings.check(found::put);
        if (found.isEmpty()) {
            try (Connection connection = open(settings)) {
                checks.accept(connection);
            } catch (ConnectionException e) {
                found.put(e.setting(), String.valueOf(e.getMessage()));
            }
        }
        found.forEach(problems);
    }

    /** The longest that one read or write may take. The connection string can raise it above {@code couchbase.timeout}. */
    public Duration longestAttempt() {
        TimeoutConfig timeouts = cluster.environment().timeoutConfig();
        return Comparators.max(timeouts.kvTimeout(), timeouts.kvDurableTimeout());
    }

    public Collection collection(Keyspace keyspace) {
        return cluster.bucket(keyspace.bucket()).scope(keyspace.scope()).collection(keyspace.collection());
    }

    /**
     * Waits until the collection answers.
     *
     * @throws ConnectionException with the connection's setting that is at fault, or with one of the two given
     */
    public void reach(Keyspace keyspace, String bucketSetting, String collectionSetting) {
        new CollectionProbe(settings, keyspace, bucketSetting, collectionSetting).run(this);
    }

    @Override
    public void close() {
        // If it owned the environment, the SDK would leave its threads running after a disconnect that timed out.
        cluster.reactive().disconnect(CLOSE_TIMEOUT).onErrorComplete().block();
        shutDown(cluster.environment());
    }

    private static ClusterEnvironment environment(ConnectionSettings settings) {
        Duration timeout = settings.timeout();
        try {
            return ClusterEnvironment.builder()
                    .securityConfig(security -> Credentials.trust(settings, security))
                    .ioConfig(io -> io.enableDnsSrv(settings.config().getBoolean(ConnectionSettings.DNS_SRV)))
                    .timeoutConfig(timeouts ->
                            timeouts.connectTimeout(timeout).kvTimeout(timeout).kvDurableTimeout(timeout))
                    .load(new ConnectionStringPropertyLoader(settings.addresses()))
                    .build();
        } catch (CouchbaseException | IllegalArgumentException e) {
            throw refused(e);
        }
    }

    private static void shutDown(ClusterEnvironment environment) {
        environment.shutdownReactive(CLOSE_TIMEOUT).onErrorComplete().block();
    }

    private static ConnectionException refused(RuntimeException e) {
        String setting = ConnectionSettings.CONNECTION_STRING;
        // The SDK repeats a parameter's value, which may be a misplaced password.
        String cause =
                String.valueOf(e.getMessage()).replaceFirst("(?s) with value '.*", ". Check its name and value.");
        return new ConnectionException(setting, "The SDK refuses " + setting + ": " + cause);
    }
}
