// SPDX-License-Identifier: Apache-2.0
package io.couchflow.testkit;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.base.Suppliers;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A Sync Gateway for tests. It is a fake, unless {@code SYNC_GATEWAY_URL} and {@code SYNC_GATEWAY_ADMIN_URL} name the
 * two ports of a real one. That must use its embedded store, which makes buckets on demand, and ask for no admin login.
 */
public record SyncGateway(String url, String adminUrl) {
    private static final Supplier<SyncGateway> FAKE = Suppliers.memoize(() -> {
        FakeGateway server = new FakeGateway();
        return new SyncGateway(server.listen(false), server.listen(true));
    });

    public static SyncGateway shared() {
        return real().orElseGet(SyncGateway::fake);
    }

    public static Optional<SyncGateway> real() {
        return Optional.ofNullable(System.getenv("SYNC_GATEWAY_URL"))
                .map(url -> new SyncGateway(
                        url,
                        requireNonNull(System.getenv("SYNC_GATEWAY_ADMIN_URL"), "Set SYNC_GATEWAY_ADMIN_URL too")));
    }

    /** One for the whole JVM. */
    public static SyncGateway fake() {
        return FAKE.get();
    }

    /** With these collections in the scope {@code app}, or else with just the default collection. */
    public GatewayDatabase createDatabase(String... collections) {
        return new GatewayDatabase(this, UniqueNames.unique("db"), List.of(collections), Map.of());
    }

    /** With more of Sync Gateway's own settings. */
    public GatewayDatabase createDatabase(Map<String, Object> config) {
        return new GatewayDatabase(this, UniqueNames.unique("db"), List.of(), config);
    }

    /** A request to the admin port. Throws on an error status. */
    public JsonNode request(String method, String path, @Nullable Object body) {
        return new RestClient(adminUrl, Map.of()).request(method, path, body);
    }
}
