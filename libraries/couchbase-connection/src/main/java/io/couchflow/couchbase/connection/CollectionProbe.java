// SPDX-License-Identifier: Apache-2.0
package io.couchflow.couchbase.connection;

import static io.couchflow.couchbase.connection.ConnectionSettings.CONNECTION_STRING;

import com.couchbase.client.core.cnc.EventSubscription;
import com.couchbase.client.core.cnc.events.endpoint.EndpointConnectionFailedEvent;
import com.couchbase.client.core.error.AuthenticationFailureException;
import com.couchbase.client.core.error.BucketNotFoundException;
import com.couchbase.client.core.error.FeatureNotAvailableException;
import com.couchbase.client.core.error.RequestCanceledException;
import com.couchbase.client.core.error.TimeoutException;
import com.couchbase.client.core.retry.RetryReason;
import com.google.common.base.Throwables;
import java.security.cert.CertificateException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import org.jspecify.annotations.Nullable;

/**
 * Reads one id to learn whether a collection can be reached. The SDK retries every failure to connect and then reports
 * a timeout, so the cause is taken from its events. Its {@code waitUntilReady} would also want every node healthy.
 */
final class CollectionProbe {
    private static final String ID = "couchflow-probe";

    private final ConnectionSettings settings;
    private final Keyspace keyspace;
    private final String bucketSetting;
    private final String collectionSetting;
    private final CompletableFuture<Boolean> outcome = new CompletableFuture<>();
    private volatile @Nullable Throwable lastFailure;

    CollectionProbe(ConnectionSettings settings, Keyspace keyspace, String bucketSetting, String collectionSetting) {
        this.settings = settings;
        this.keyspace = keyspace;
        this.bucketSetting = bucketSetting;
        this.collectionSetting = collectionSetting;
    }

    void run(Connection connection) {
        EventSubscription events = connection.cluster().environment().eventBus().subscribe(event -> {
            if (event instanceof EndpointConnectionFailedEvent && event.cause() != null) {
                failedToConnect(event.cause());
            }
        });
        try {
            connection
                    .collection(keyspace)
                    .reactive()
                    .get(ID)
                    .subscribe(found -> outcome.complete(true), this::failedToRead);
            outcome.join();
        } catch (CompletionException e) {
            throw e.getCause() instanceof ConnectionException cause ? cause : e;
        } finally {
            events.unsubscribe();
        }
    }

    private void failedToConnect(Throwable failure) {
        lastFailure = failure;
        if (failure instanceof AuthenticationFailureException) {
            // Only the message tells a refused bucket from a refused login.
            if (String.valueOf(failure.getMessage()).contains("bucket with name")) {
                failOnBucket();
            } else {
                String login = Credentials.loginSetting(settings);
                fail(login, "Couchbase refused the login. Check the user and " + login + ".");
            }
        } else if (Throwables.getCausalChain(failure).stream().anyMatch(CertificateException.class::isInstance)) {
            String trust = Credentials.trustSetting(settings);
            fail(
                    trust,
                    "The node's certificate is not trusted. Check " + trust + ": "
                            + Throwables.getRootCause(failure).getMessage());
        }
    }

    private void failedToRead(Throwable failure) {
        Throwable cause = lastFailure;
        if (failure instanceof FeatureNotAvailableException) {
            fail(collectionSetting, "This cluster has no collections, so " + keyspace + " cannot be used.");
        } else if (!(failure instanceof TimeoutException || failure instanceof RequestCanceledException)) {
            // Any answer will do, even that the user may only write.
            outcome.complete(true);
        } else if (failure instanceof TimeoutException timeout
                && (timeout.retryReasons().contains(RetryReason.COLLECTION_NOT_FOUND)
                        || timeout.retryReasons().contains(RetryReason.KV_COLLECTION_OUTDATED))) {
            fail(collectionSetting, "The collection " + keyspace + " does not exist. Create it first.");
        } else if (cause instanceof BucketNotFoundException) {
            failOnBucket();
        } else {
            fail(
                    CONNECTION_STRING,
                    "No node of " + CONNECTION_STRING + " served the bucket " + keyspace.bucket() + " within "
                            + ConnectionSettings.TIMEOUT
                            + (cause == null ? "." : ": " + Throwables.getRootCause(cause)));
        }
    }

    private void failOnBucket() {
        fail(bucketSetting, "The bucket " + keyspace.bucket() + " does not exist, or the user may not use it.");
    }

    private void fail(String setting, String message) {
        outcome.completeExceptionally(new ConnectionException(setting, message));
    }
}
