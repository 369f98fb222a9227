// SPDX-License-Identifier: Apache-2.0
package io.couchflow.tables.catalog;

import java.time.Duration;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** Decides what an outage of the catalog's brokers does to a call. */
public interface CatalogRetry {
    CatalogRetry NONE = Supplier::get;

    /** Returns the call's result, or throws its {@link CatalogException}. */
    <T> T run(Supplier<T> call);

    /** Repeats a call until the outage ends, the timeout has passed or the thread is interrupted. */
    static CatalogRetry upTo(Duration timeout, Consumer<String> warnings) {
        return new CatalogRetry() {
            @Override
            public <T> T run(Supplier<T> call) {
                long start = System.nanoTime();
                while (true) {
                    try {
                        return call.get();
                    } catch (CatalogException e) {
                        boolean late =
                                Duration.ofNanos(System.nanoTime() - start).compareTo(timeout) >= 0;
                        if (!e.isOutage() || late) {
                            throw e;
                        }
                        warnings.accept(e.getMessage() + " Trying again.");
                        pause(e);
                    }
                }
            }
        };
    }

    /** Kafka's clients back off by themselves until they time out, but a name that does not resolve fails at once. */
    private static void pause(CatalogException failure) {
        try {
            Thread.sleep(1000);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw failure;
        }
    }
}
