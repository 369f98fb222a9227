// SPDX-License-Identifier: Apache-2.0
package io.couchflow.feed.reconcile;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.google.common.base.Throwables;
import com.google.common.util.concurrent.Futures;
import com.google.common.util.concurrent.UncheckedExecutionException;
import com.google.common.util.concurrent.Uninterruptibles;
import io.couchflow.errors.CouchflowException;
import io.couchflow.feed.FeedReader;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Observations, which are added in any order and read back by id. They are dealt into buckets by a hash of the id and spill into
 * a temporary file, so only one bucket is ever in memory, and no server's sort order matters.
 */
public final class ObservationStore implements AutoCloseable {
    private static final int BUCKET_BITS = 10;
    private static final int CHUNK_BYTES = 15_000;

    public interface Visitor {
        void visit(DocumentComparison document) throws InterruptedException;
    }

    /** A source or a copy. */
    public interface Side {
        void read(Consumer<Observation> observations) throws InterruptedException;
    }

    private record Chunk(long start, int length) {}

    private record Bucket(ByteArrayOutputStream recent, List<Chunk> spilled) {}

    private final List<Bucket> buckets = Stream.generate(
                    () -> new Bucket(new ByteArrayOutputStream(), new ArrayList<>()))
            .limit(1 << BUCKET_BITS)
            .toList();
    private @Nullable FileChannel file;

    /** Any thread may call. */
    public synchronized void add(Observation observation) {
        // Multiplying spreads ids that differ only at their end.
        int hash = (31 * observation.database().hashCode() + observation.id().hashCode()) * 0x9E3779B9;
        Bucket bucket = buckets.get(hash >>> (Integer.SIZE - BUCKET_BITS));
        observation.write(bucket.recent());
        if (bucket.recent().size() >= CHUNK_BYTES) {
            try {
                spill(bucket);
            } catch (IOException e) {
                throw unusable(e);
            }
        }
    }

    /** Reads a copy on a thread of its own while it reads the source. A failure of either ends both. */
    public void addAll(Side copy, Side source) throws InterruptedException {
        FutureTask<Boolean> rows = new FutureTask<>(() -> {
            copy.read(observation -> {
                if (Thread.currentThread().isInterrupted()) {
                    throw new CancellationException();
                }
                add(observation);
            });
            return true;
        });
        Thread thread = FeedReader.threads("couchflow-rows").newThread(rows);
        thread.start();
        try {
            source.read(observation -> {
                if (rows.isDone()) {
                    Futures.getUnchecked(rows);
                }
                add(observation);
            });
            rows.get();
        } catch (ExecutionException | UncheckedExecutionException e) {
            Throwables.throwIfUnchecked(requireNonNullElse(e.getCause(), e));
            throw new IllegalStateException(e);
        } finally {
            thread.interrupt();
            Uninterruptibles.joinUninterruptibly(thread);
        }
    }

    /** Each id's observations are in the order in which they were added. */
    public synchronized void forEach(Visitor action) throws InterruptedException {
        for (Bucket bucket : buckets) {
            Map<String, Map<String, List<Observation>>> byDatabase = new HashMap<>();
            for (ByteBuffer bytes = load(bucket); bytes.hasRemaining(); ) {
                Observation observation = Observation.read(bytes);
                byDatabase
                        .computeIfAbsent(observation.database(), unused -> new HashMap<>())
                        .computeIfAbsent(observation.id(), unused -> new ArrayList<>(2))
                        .add(observation);
            }
            for (Map<String, List<Observation>> byId : byDatabase.values()) {
                for (List<Observation> observations : byId.values()) {
                    action.visit(new DocumentComparison(observations));
                }
            }
        }
    }

    private void spill(Bucket bucket) throws IOException {
        if (file == null) {
            // Unix unlinks it at once, so not even a kill leaves it behind.
            file = FileChannel.open(
                    Files.createTempFile("couchflow-ids", null),
                    StandardOpenOption.READ,
                    StandardOpenOption.WRITE,
                    StandardOpenOption.DELETE_ON_CLOSE);
        }
        bucket.spilled().add(new Chunk(file.position(), bucket.recent().size()));
        for (ByteBuffer bytes = ByteBuffer.wrap(bucket.recent().toByteArray()); bytes.hasRemaining(); ) {
            file.write(bytes);
        }
        bucket.recent().reset();
    }

    private ByteBuffer load(Bucket bucket) {
        ByteBuffer bytes = ByteBuffer.allocate(bucket.recent().size()
                + bucket.spilled().stream().mapToInt(Chunk::length).sum());
        try {
            for (Chunk chunk : bucket.spilled()) {
                bytes.limit(bytes.position() + chunk.length());
                while (bytes.hasRemaining()) {
                    if (requireNonNull(file).read(bytes, chunk.start() + chunk.length() - bytes.remaining()) < 0) {
                        throw new IOException("it was cut short");
                    }
                }
            }
        } catch (IOException e) {
            throw unusable(e);
        }
        return bytes.limit(bytes.capacity()).put(bucket.recent().toByteArray()).flip();
    }

    private static CouchflowException unusable(IOException e) {
        return new CouchflowException("Cannot keep a temporary file in " + System.getProperty("java.io.tmpdir") + " ("
                + e.getMessage() + "). Name another folder in the system property java.io.tmpdir.");
    }

    @Override
    public synchronized void close() {
        try {
            if (file != null) {
                file.close();
            }
        } catch (IOException e) {
            throw unusable(e);
        }
    }
}
