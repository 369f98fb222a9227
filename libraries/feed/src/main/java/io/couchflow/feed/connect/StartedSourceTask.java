// SPDX-License-Identifier: Apache-2.0
package io.couchflow.feed.connect;

import io.couchflow.feed.ChangePage;
import io.couchflow.feed.FeedReader;
import io.couchflow.feed.FeedSettings;
import io.couchflow.feed.Position;
import io.couchflow.feed.ReaderSettings;
import io.couchflow.feed.Source;
import io.couchflow.feed.reconcile.ReconcilingSource;
import io.couchflow.metrics.TaskMetrics;
import io.couchflow.retry.RetryPolicy;
import io.couchflow.tables.TableSettings;
import io.couchflow.tables.catalog.CatalogRetry;
import io.couchflow.tables.routing.TopicCreator;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import org.apache.kafka.connect.source.SourceRecord;
import org.jspecify.annotations.Nullable;

/** A started source task. */
final class StartedSourceTask implements RecordPoller {
    /** A heartbeat may fall due while no page comes. */
    private static final Duration POLL_WAIT = Duration.ofMillis(200);

    private final TaskCopy copy;
    private final ReconcilingSource source;
    private final FeedReader reader;
    private final @Nullable TopicRouter router;
    private final @Nullable TopicCreator topics;
    private final SourceRecords records;
    private final SourceMetrics metrics;
    private final Duration heartbeatInterval;
    /** The positions that moved without output. Connect stores an offset only with a record. */
    private final Map<String, Position> unsent = new LinkedHashMap<>();

    private @Nullable Long lastHeartbeatNanos;

    StartedSourceTask(
            FeedSettings settings,
            Source source,
            Function<Set<String>, Map<String, Position>> storedPositions,
            Consumer<String> warnings,
            TaskMetrics published) {
        int batchSize = settings.batchSize();
        TransformChain chain = new TransformChain(settings.config());
        CatalogRetry retry = CatalogRetry.upTo(settings.retryTimeout(), warnings);
        TopicRouter router = chain.splitting()
                .map(splitting -> new TopicRouter(
                        splitting,
                        splitting.catalog().open(retry),
                        TableSettings.keepsDeleted(settings.config()),
                        warnings))
                .orElse(null);
        this.router = router;
        this.topics = chain.topicCreator(retry, warnings).orElse(null);
        TopicContents contents = TopicContents.ofTask(settings);
        SourceRecords made = new SourceRecords(settings, router, contents::tableOf);
        this.records = made;
        this.heartbeatInterval = settings.heartbeatInterval();
        ReaderSettings readerSettings = new ReaderSettings(
                settings.connections(),
                () -> router == null ? batchSize : Math.min(batchSize, router.pageLimit()),
                settings.retryTimeout());
        this.metrics = new SourceMetrics(published);
        this.copy =
                new TaskCopy(contents, made::acceptedLoss, () -> new RetryPolicy(settings.retryTimeout(), warnings));
        this.source = new ReconcilingSource(source, copy, settings.retryTimeout(), warnings);
        this.reader = new FeedReader(
                this.source,
                databases -> {
                    Map<String, Position> stored = storedPositions.apply(databases);
                    stored.forEach(made::resume);
                    return stored;
                },
                readerSettings,
                warnings,
                metrics);
    }

    /** One whole page at most, so that each transaction of an exactly-once worker ends on a new position. */
    @Override
    public List<SourceRecord> poll() throws InterruptedException {
        ChangePage page = reader.poll(POLL_WAIT);
        if (page != null && router != null && router.needsAllWritten(page.changes())) {
            copy.awaitWritten();
        }
        List<SourceRecord> batch = page == null ? new ArrayList<>() : records.of(page);
        if (topics != null) {
            for (SourceRecord record : batch) {
                topics.ensure(record.topic());
            }
        }
        if (page != null) {
            copy.handedOver(batch);
            source.written(page);
            metrics.handedOver(page, batch.size());
        }
        if (page != null && !batch.isEmpty()) {
            unsent.remove(page.database());
        } else if (page != null && !page.to().equals(page.from())) {
            unsent.put(page.database(), page.to());
        }
        if (!unsent.isEmpty() && isHeartbeatDue()) {
            unsent.forEach((database, position) -> batch.add(records.heartbeat(database, position)));
            unsent.clear();
            lastHeartbeatNanos = System.nanoTime();
        }
        return batch;
    }

    private boolean isHeartbeatDue() {
        return lastHeartbeatNanos == null
                || Duration.ofNanos(System.nanoTime() - lastHeartbeatNanos).compareTo(heartbeatInterval) >= 0;
    }

    @Override
    public void close() {
        metrics.close();
        reader.close();
        if (topics != null) {
            topics.close();
        }
        if (router != null) {
            router.close();
        }
    }
}
