// SPDX-License-Identifier: Apache-2.0
package io.couchflow.it;

import io.couchflow.testkit.Database;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;

/** Another application, which edits, deletes and replicates conflicts into the documents that a sink is writing. */
final class RivalWriter implements AutoCloseable {
    private final AtomicBoolean stopping = new AtomicBoolean();
    private final AtomicInteger writes = new AtomicInteger();
    private final CompletableFuture<Void> running;

    RivalWriter(Database db, List<String> ids, long seed) {
        Random random = new Random(seed);
        running = CompletableFuture.runAsync(
                () -> {
                    while (!stopping.get()) {
                        write(db, ids.get(random.nextInt(ids.size())), random);
                    }
                },
                task -> new Thread(task).start());
    }

    /** How many of its writes have succeeded. */
    int writes() {
        return writes.get();
    }

    @Override
    public void close() {
        stopping.set(true);
        running.join();
    }

    private void write(Database db, String id, Random random) {
        String fields = "{\"_id\":\"" + id + "\",\"rival\":" + random.nextInt();
        try {
            switch (random.nextInt(4)) {
                case 0 -> db.delete(id);
                case 1 ->
                    db.replicate(
                            fields + ",\"_rev\":\"%d-%032x\"}".formatted(1 + random.nextInt(30), random.nextLong()));
                default -> db.put(fields + "}");
            }
            writes.incrementAndGet();
        } catch (IllegalStateException | IllegalArgumentException | UncheckedIOException lost) {
            // The sink was first, the document is deleted already, or a node is down.
        }
    }
}
