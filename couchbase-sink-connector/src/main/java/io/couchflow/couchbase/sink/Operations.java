// SPDX-License-Identifier: Apache-2.0
package io.couchflow.couchbase.sink;

import com.couchbase.client.core.error.DocumentExistsException;
import com.couchbase.client.core.error.DocumentNotFoundException;
import com.couchbase.client.core.msg.kv.DurabilityLevel;
import com.couchbase.client.core.retry.BestEffortRetryStrategy;
import com.couchbase.client.core.retry.RetryAction;
import com.couchbase.client.core.retry.RetryStrategy;
import com.couchbase.client.java.AsyncCollection;
import com.couchbase.client.java.kv.CommonDurabilityOptions;
import com.couchbase.client.java.kv.GetOptions;
import com.couchbase.client.java.kv.InsertOptions;
import com.couchbase.client.java.kv.RemoveOptions;
import com.couchbase.client.java.kv.ReplaceOptions;
import com.couchbase.client.java.kv.UpsertOptions;
import io.couchflow.couchbase.connection.Connection;
import io.couchflow.couchbase.connection.Keyspace;
import io.couchflow.sink.SinkMetrics;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.function.Function;

/** Makes one attempt at a write, through the SDK. */
final class Operations {
    private final Connection connection;
    private final SinkMetrics metrics;
    private final CouchbaseSinkSettings.Mode mode;
    private final DurabilityLevel durability;
    /** The SDK keeps every collection that it has opened as well. */
    private final Map<Keyspace, AsyncCollection> collections = new ConcurrentHashMap<>();

    Operations(Connection connection, CouchbaseSinkSettings settings, SinkMetrics metrics) {
        this.metrics = metrics;
        this.connection = connection;
        this.mode = settings.mode();
        this.durability = settings.durability();
    }

    CompletableFuture<?> attempt(CouchbaseWrite write) {
        AsyncCollection collection = collections.computeIfAbsent(
                write.target.keyspace(),
                keyspace -> connection.collection(keyspace).async());
        Instant now = Instant.now();
        Expiry expiry = write.expiry.asOf(now);
        Body body = write.body;
        if (body == null) {
            return remove(collection, write);
        }
        // Skipping an expired record would leave the document's older value alive.
        if (expiry.isOver(now)) {
            return remove(collection, write).thenRun(metrics.expired::increment);
        }
        boolean keep = expiry instanceof Expiry.Keep;
        return switch (mode) {
            case UPSERT -> {
                UpsertOptions options = common(UpsertOptions.upsertOptions(), write);
                setExpiry(expiry, options::expiry, options::expiry);
                yield collection.upsert(
                        write.target.id(),
                        body,
                        options.transcoder(Body.TRANSCODER).preserveExpiry(keep));
            }
            case REPLACE -> {
                ReplaceOptions options = common(ReplaceOptions.replaceOptions(), write);
                setExpiry(expiry, options::expiry, options::expiry);
                yield collection.replace(
                        write.target.id(),
                        body,
                        options.transcoder(Body.TRANSCODER).preserveExpiry(keep));
            }
            case INSERT -> {
                InsertOptions options = common(InsertOptions.insertOptions(), write);
                setExpiry(expiry, options::expiry, options::expiry);
                yield insert(collection, write, body, options.transcoder(Body.TRANSCODER));
            }
        };
    }

    /** After a lost reply or a restart, the document that is in the way is this very write. */
    private static CompletableFuture<?> insert(
            AsyncCollection collection, CouchbaseWrite write, Body body, InsertOptions options) {
        String id = write.target.id();
        return recover(collection.insert(id, body, options), DocumentExistsException.class, exists -> {
            GetOptions read =
                    GetOptions.getOptions().transcoder(Body.TRANSCODER).retryStrategy(whileOwned(write));
            return collection.get(id, read).thenAccept(stored -> {
                if (!stored.contentAs(Body.class).isSameAs(body)) {
                    throw exists;
                }
            });
        });
    }

    private CompletableFuture<?> remove(AsyncCollection collection, CouchbaseWrite write) {
        return recover(
                collection.remove(write.target.id(), common(RemoveOptions.removeOptions(), write)),
                DocumentNotFoundException.class,
                gone -> CompletableFuture.completedFuture(null));
    }

    private <O extends CommonDurabilityOptions<O>> O common(O options, CouchbaseWrite write) {
        return options.durability(durability).retryStrategy(whileOwned(write));
    }

    private static RetryStrategy whileOwned(CouchbaseWrite write) {
        return (request, reason) -> write.isHeld() || write.isAbandoned()
                ? CompletableFuture.completedFuture(RetryAction.noRetry())
                : BestEffortRetryStrategy.INSTANCE.shouldRetry(request, reason);
    }

    private static void setExpiry(Expiry expiry, Consumer<Duration> relative, Consumer<Instant> absolute) {
        if (expiry instanceof Expiry.After after) {
            relative.accept(after.ttl());
        } else if (expiry instanceof Expiry.At at) {
            absolute.accept(at.time());
        }
    }

    private static <X extends Throwable> CompletableFuture<?> recover(
            CompletableFuture<?> operation, Class<X> expected, Function<X, CompletableFuture<Void>> recovery) {
        return operation.thenRun(() -> {}).exceptionallyCompose(error -> {
            Throwable cause = CouchbaseWriter.unwrap(error);
            return expected.isInstance(cause)
                    ? recovery.apply(expected.cast(cause))
                    : CompletableFuture.failedFuture(cause);
        });
    }
}
