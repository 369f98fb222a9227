// SPDX-License-Identifier: Apache-2.0
package io.couchflow.copy.elastic;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Throwables;
import com.google.common.util.concurrent.ThreadFactoryBuilder;
import com.google.common.util.concurrent.Uninterruptibles;
import io.couchflow.json.Json;
import io.couchflow.tables.flatten.SearchDocument;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** Cuts a page's actions into requests, and keeps a few under way. No document is there twice, so any order will do. */
final class BulkWriter implements AutoCloseable {
    /** A larger document goes alone. */
    private static final int MAX_BYTES = 1 << 20;

    private static final int MAX_IN_FLIGHT = 3;

    private final SearchClient client;
    private final Consumer<String> warnings;
    private final AtomicLong storedAsText = new AtomicLong();
    private final ExecutorService senders = Executors.newCachedThreadPool(new ThreadFactoryBuilder()
            .setDaemon(true)
            .setNameFormat("couchflow-bulk-%d")
            .build());

    BulkWriter(SearchClient client, Consumer<String> warnings) {
        this.client = client;
        this.warnings = warnings;
    }

    /** Returns when all are stored. */
    void send(Stream<BulkAction> actions, long version) {
        Queue<Future<?>> inFlight = new ArrayDeque<>();
        splitIntoRequests(actions, some -> {
            if (inFlight.size() == MAX_IN_FLIGHT) {
                finish(inFlight.remove());
            }
            inFlight.add(senders.submit(() -> {
                new BulkRequest(client, version, this::countStoredAsText).send(some);
                return null;
            }));
        });
        inFlight.forEach(BulkWriter::finish);
    }

    /** How many documents this run has stored as text. */
    long storedAsText() {
        return storedAsText.get();
    }

    private void countStoredAsText(String id) {
        if (storedAsText.getAndIncrement() == 0) {
            warnings.accept("The document " + Json.quote(id) + " does not fit its index's mapping. Such documents are"
                    + " stored whole as text in " + SearchDocument.TEXT + ", with the cause in "
                    + SearchDocument.REFUSAL + ".");
        }
    }

    private static void splitIntoRequests(Stream<BulkAction> actions, Consumer<List<BulkAction>> requests) {
        List<BulkAction> some = new ArrayList<>();
        long[] bytes = {0};
        actions.forEachOrdered(action -> {
            if (!some.isEmpty() && bytes[0] + action.bytes() > MAX_BYTES) {
                requests.accept(List.copyOf(some));
                some.clear();
                bytes[0] = 0;
            }
            some.add(action);
            bytes[0] += action.bytes();
        });
        if (!some.isEmpty()) {
            requests.accept(some);
        }
    }

    private static void finish(Future<?> request) {
        try {
            Uninterruptibles.getUninterruptibly(request);
        } catch (ExecutionException e) {
            Throwables.throwIfUnchecked(requireNonNull(e.getCause()));
            throw new IllegalStateException(e);
        }
    }

    @Override
    public void close() {
        senders.shutdownNow();
    }
}
