// SPDX-License-Identifier: Apache-2.0
package io.couchflow.feed.connect;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import com.google.common.base.Throwables;
import com.google.common.util.concurrent.ThreadFactoryBuilder;
import io.couchflow.errors.InputException;
import io.couchflow.errors.ServerException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.TimeoutException;
import org.apache.kafka.connect.errors.ConnectException;
import org.apache.kafka.connect.source.SourceRecord;
import org.jspecify.annotations.Nullable;
import org.slf4j.MDC;

/**
 * Opens, polls and closes a task's work on a thread of its own. The worker calls stop() only between polls, so its own
 * thread must not wait out an outage.
 */
final class TaskThread implements AutoCloseable {
    /** Each of these waits is well within the five seconds that a worker gives a task to stop. */
    private static final long OPEN_MS = 2000;

    private static final long POLL_MS = 400;
    private static final long CLOSE_MS = 2000;

    private final ExecutorService thread = Executors.newSingleThreadExecutor(daemons("couchflow-task-%d"));

    private @Nullable RecordPoller poller;
    private @Nullable Future<List<SourceRecord>> pending;

    /** Waits a moment, so that a task with a mistake in its settings fails before it is reported as running. */
    void open(Callable<RecordPoller> opener) {
        Map<String, String> logContext = requireNonNullElse(MDC.getCopyOfContextMap(), Map.of());
        pending = thread.submit(() -> {
            MDC.setContextMap(logContext);
            poller = opener.call();
            return List.of();
        });
        try {
            await(OPEN_MS);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    List<SourceRecord> poll() throws InterruptedException {
        if (pending == null) {
            pending = thread.submit(() -> requireNonNull(poller).poll());
        }
        return await(POLL_MS);
    }

    private List<SourceRecord> await(long millis) throws InterruptedException {
        try {
            List<SourceRecord> records = requireNonNull(pending).get(millis, MILLISECONDS);
            pending = null;
            return records;
        } catch (TimeoutException e) {
            return List.of();
        } catch (ExecutionException e) {
            Throwable failure = requireNonNull(e.getCause());
            if (!(failure instanceof ServerException || failure instanceof InputException)) {
                Throwables.throwIfUnchecked(failure);
            }
            throw new ConnectException(failure.getMessage(), failure.getCause());
        }
    }

    @Override
    public void close() {
        if (pending != null) {
            pending.cancel(true);
        }
        thread.execute(() -> {
            if (poller != null) {
                poller.close();
            }
        });
        thread.shutdown();
        try {
            thread.awaitTermination(CLOSE_MS, MILLISECONDS);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    static ThreadFactory daemons(String names) {
        return new ThreadFactoryBuilder().setNameFormat(names).setDaemon(true).build();
    }
}
