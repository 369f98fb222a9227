// SPDX-License-Identifier: Apache-2.0
package io.couchflow.feed.lag;

import static java.util.Objects.requireNonNull;

import com.google.common.cache.CacheBuilder;
import com.google.common.cache.CacheLoader;
import com.google.common.cache.LoadingCache;
import com.google.common.cache.RemovalNotification;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import org.apache.kafka.clients.admin.Admin;

/** Kafka's clients, which are kept while requests for lag keep coming, because each new one logs its whole config. */
record BrokerClients(Admin admin, WaitingRecords waiting) {
    private static final long IDLE_SECONDS = 600;
    private static final LoadingCache<Map<String, Object>, BrokerClients> OPEN = CacheBuilder.newBuilder()
            .maximumSize(16)
            .expireAfterAccess(Duration.ofSeconds(IDLE_SECONDS))
            .removalListener((RemovalNotification<Map<String, Object>, BrokerClients> gone) ->
                    requireNonNull(gone.getValue()).close())
            .build(CacheLoader.from((Map<String, Object> settings) ->
                    new BrokerClients(Admin.create(settings), new WaitingRecords(settings))));

    static BrokerClients of(Map<String, Object> settings) throws ExecutionException {
        CompletableFuture.delayedExecutor(IDLE_SECONDS + 1, TimeUnit.SECONDS, Runnable::run)
                .execute(OPEN::cleanUp);
        return OPEN.get(settings);
    }

    /** A client that was refused would go on trying, and logging. */
    static void discard(Map<String, Object> settings) {
        OPEN.invalidate(settings);
    }

    private void close() {
        admin.close(Duration.ZERO);
        waiting.close();
    }
}
