// SPDX-License-Identifier: Apache-2.0
package io.couchflow.couchbase.source;

import io.couchflow.errors.ServerException;
import io.couchflow.feed.Position;
import io.couchflow.feed.Source;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.apache.kafka.common.config.ConfigException;

/** A fixed list of keyspaces on a server that cannot say which of them changed, so each is polled at an interval. */
abstract class PolledSource implements Source {
    /** Sequences have gaps, so a lag is counted row by row, up to here. */
    static final int MAX_COUNTED = 10_000;

    private final Set<String> keyspaces;
    private final Duration interval;
    private boolean started;

    /** @param check reports wrong settings, which are refused before the keyspaces are asked for */
    PolledSource(Supplier<List<String>> keyspaces, Consumer<BiConsumer<String, String>> check, Duration interval) {
        check.accept((name, message) -> {
            throw new ConfigException(message);
        });
        this.keyspaces = Set.copyOf(keyspaces.get());
        this.interval = interval;
    }

    @Override
    public Set<String> awaitChanged() throws InterruptedException {
        if (started) {
            Thread.sleep(interval.toMillis());
        }
        started = true;
        return keyspaces;
    }

    @Override
    public boolean hasForgotten(String keyspace) {
        return false;
    }

    @Override
    public Position now(String keyspace) {
        throw ServerException.fatal("This source cannot start from now.");
    }
}
