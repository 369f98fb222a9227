// SPDX-License-Identifier: Apache-2.0
package io.couchflow.couchdb.view;

import com.google.common.cache.CacheBuilder;
import com.google.common.cache.CacheLoader;
import com.google.common.cache.LoadingCache;
import java.util.Objects;

/** A source's map functions. An engine takes megabytes, so databases with the same design document share one. */
public final class MapFunctions implements AutoCloseable {
    private static final int MAX_ENGINES = 32;

    private final LoadingCache<MapCode, MapFunction> loaded = CacheBuilder.newBuilder()
            .concurrencyLevel(1)
            .maximumSize(MAX_ENGINES)
            .<MapCode, MapFunction>removalListener(
                    removed -> Objects.requireNonNull(removed.getValue()).close())
            // A constructor reference would load GraalJS now, and a copy without a view may lack that.
            .build(CacheLoader.from(code -> new MapFunction(code)));

    public MapFunction of(MapCode code) {
        return loaded.getUnchecked(code);
    }

    @Override
    public void close() {
        loaded.invalidateAll();
    }
}
