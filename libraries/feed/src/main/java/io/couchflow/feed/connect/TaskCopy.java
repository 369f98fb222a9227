// SPDX-License-Identifier: Apache-2.0
package io.couchflow.feed.connect;

import io.couchflow.feed.Change;
import io.couchflow.feed.reconcile.CopyContents;
import io.couchflow.feed.reconcile.Observation;
import io.couchflow.feed.reconcile.UnreadableCopyException;
import io.couchflow.retry.RetryPolicy;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CountDownLatch;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.function.ToLongFunction;
import org.apache.kafka.connect.source.SourceRecord;

/** The copy as a source task can know it: its topics, once the records that it has handed over are in them. */
final class TaskCopy implements CopyContents {
    private final TopicContents topics;
    private final Supplier<RetryPolicy> retry;
    private final Queue<CountDownLatch> pagesInFlight = new ConcurrentLinkedQueue<>();
    private final ToLongFunction<String> acceptedLoss;

    /** @param acceptedLoss a database's {@link TopicContents#LOST_RECORDS} */
    TaskCopy(TopicContents topics, ToLongFunction<String> acceptedLoss, Supplier<RetryPolicy> retry) {
        this.topics = topics;
        this.acceptedLoss = acceptedLoss;
        this.retry = retry;
    }

    void handedOver(List<SourceRecord> page) {
        pagesInFlight.removeIf(records -> records.getCount() == 0);
        if (!page.isEmpty() && page.get(0) instanceof TrackedRecord first) {
            pagesInFlight.add(first.inFlight);
        }
    }

    /** Waits until the worker has written or dropped all that was handed over. */
    void awaitWritten() throws InterruptedException {
        for (CountDownLatch records : List.copyOf(pagesInFlight)) {
            records.await();
        }
    }

    @Override
    public void read(String database, Consumer<Observation> rows) throws InterruptedException {
        awaitWritten();
        long lost = retry.get().call(() -> topics.read(database, rows));
        if (lost > 0 && lost != acceptedLoss.applyAsLong(database)) {
            throw new UnreadableCopyException(TopicContents.CUT + ", whose rows a sink may still have. Give the topics"
                    + " cleanup.policy=compact, and run couchflow reload --connect URL CONNECTOR --output TARGET.");
        }
    }

    @Override
    public Observation observe(String database, Change listed) {
        return topics.observe(database, listed);
    }
}
