// SPDX-License-Identifier: Apache-2.0
package io.couchflow.tables.catalog;

import com.google.common.base.Throwables;
import io.couchflow.errors.InputException;
import java.util.concurrent.ExecutionException;
import org.apache.kafka.common.errors.RetriableException;

/** The catalog cannot be used, which is no fault of the document at hand. */
public final class CatalogException extends InputException {
    /** A request to the catalog's brokers. */
    public interface Request<T> {
        T send() throws ExecutionException, InterruptedException;
    }

    private final boolean outage;

    public CatalogException(String message) {
        super(message);
        this.outage = false;
    }

    private CatalogException(String message, Throwable cause, boolean outage) {
        super(message, cause);
        this.outage = outage;
    }

    /** Whether the brokers did not answer, so that a later attempt may succeed. */
    @Override
    public boolean isRetriable() {
        return outage;
    }

    /** Sends the request, and turns a failure of Kafka's clients into one that is fit to show to users. */
    public static <T> T translating(CatalogTopic topic, Request<T> request) {
        try {
            return request.send();
        } catch (CatalogException e) {
            throw e;
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new CatalogException("Interrupted while using the catalog topic " + topic + ".", e, false);
        } catch (RuntimeException | ExecutionException e) {
            String reason = String.valueOf(Throwables.getRootCause(e).getMessage());
            if (reason.contains("in JAAS config")) {
                // Kafka's message quotes the word that it stumbled on, which may be the password.
                throw new CatalogException("The catalog's sasl.jaas.config is not valid. Are its values in quotes?");
            }
            // On Kubernetes and Docker, a broker's name goes away with the broker.
            boolean outage = reason.contains("No resolvable bootstrap")
                    || Throwables.getCausalChain(e).stream().anyMatch(RetriableException.class::isInstance);
            throw new CatalogException(
                    "Cannot use the catalog topic " + topic + ". Check catalog.bootstrap.servers and the other"
                            + " catalog.* settings: " + reason,
                    e,
                    outage);
        }
    }
}
