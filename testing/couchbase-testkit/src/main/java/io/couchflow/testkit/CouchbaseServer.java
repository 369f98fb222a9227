// SPDX-License-Identifier: Apache-2.0
package io.couchflow.testkit;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.github.dockerjava.api.model.PortBinding;
import com.github.dockerjava.api.model.Ports;
import java.util.Arrays;
import java.util.Base64;
import java.util.Map;
import java.util.Objects;
import org.testcontainers.couchbase.BucketDefinition;
import org.testcontainers.couchbase.CouchbaseContainer;
import org.testcontainers.couchbase.CouchbaseService;

/** One node of Couchbase Server in Docker, with one bucket, for what the mock lacks. */
public final class CouchbaseServer implements AutoCloseable {
    public static final String BUCKET = "shop";

    /** The Community Edition has no TLS. */
    private static final String IMAGE = "couchbase/server:enterprise-7.6.2";

    private static final int TLS_KEY_VALUE_PORT = 11207;
    private static final int TLS_MANAGER_PORT = 18091;

    private final CouchbaseContainer container = new CouchbaseContainer(IMAGE)
            .withCredentials("admin", UniqueNames.unique("secret"))
            .withEnabledServices(CouchbaseService.KV, CouchbaseService.INDEX, CouchbaseService.QUERY)
            .withBucket(new BucketDefinition(BUCKET).withPrimaryIndex(false))
            .withCreateContainerCmdModifier(create -> Objects.requireNonNull(create.getHostConfig())
                    .withPortBindings(Arrays.stream(Objects.requireNonNull(create.getExposedPorts()))
                            .map(port -> new PortBinding(Ports.Binding.bindIp(Loopback.HOST), port))
                            .toList()));

    private CouchbaseServer() {
        container.start();
    }

    /** Whether there is a Docker engine. */
    public static boolean isAvailable() {
        return Container.engineAvailable();
    }

    public static CouchbaseServer start() {
        return new CouchbaseServer();
    }

    /** A connector's settings for this bucket, without TLS. */
    public Map<String, String> settings() {
        return Map.of(
                "couchbase.connection.string",
                container.getConnectionString() + "?network=external",
                "couchbase.username",
                container.getUsername(),
                "couchbase.password",
                container.getPassword(),
                "couchbase.bucket",
                BUCKET);
    }

    public String tlsConnectionString() {
        return "couchbases://%s:%d=kv,%1$s:%d=manager?network=external"
                .formatted(
                        container.getHost(),
                        container.getMappedPort(TLS_KEY_VALUE_PORT),
                        container.getMappedPort(TLS_MANAGER_PORT));
    }

    /** The certificate of the cluster's own authority. */
    public String authorityPem() {
        String login = container.getUsername() + ":" + container.getPassword();
        RestClient rest = new RestClient(
                "http://" + container.getHost() + ":" + container.getBootstrapHttpDirectPort(),
                Map.of("Authorization", "Basic " + Base64.getEncoder().encodeToString(login.getBytes(UTF_8))));
        return TestJson.parse(
                        rest.send("GET", "/pools/default/trustedCAs", null).body())
                .path(0)
                .path("pem")
                .asText();
    }

    @Override
    public void close() {
        container.stop();
    }
}
