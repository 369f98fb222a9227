// SPDX-License-Identifier: Apache-2.0
package io.couchflow.tables.catalog;

import io.couchflow.retry.RetryPolicy;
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
                return new RetryPolicy(timeout, warnings)
                        .withDelaysMs(1000, 1000)
                        .timedFromNow()
                        .get(call);
            }
        };
    }
}
