// SPDX-License-Identifier: Apache-2.0
package io.couchflow.feed.connect;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Lists;
import io.couchflow.errors.ServerException;
import io.couchflow.feed.Change;
import io.couchflow.feed.ChangePage;
import io.couchflow.feed.FeedSettings;
import io.couchflow.feed.Mark;
import io.couchflow.feed.Position;
import io.couchflow.feed.Reconciliation;
import io.couchflow.feed.SourceMessages;
import io.couchflow.json.Json;
import io.couchflow.json.JsonTree;
import io.couchflow.plugin.RecordHeaders;
import io.couchflow.tables.TableSettings;
import io.couchflow.tables.catalog.Table;
import io.couchflow.tables.flatten.Redactor;
import io.couchflow.tables.flatten.RowKey;
import io.couchflow.tables.flatten.UnmatchedPathCheck;
import io.couchflow.tables.flatten.UnmatchedPaths;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.function.Function;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.SchemaAndValue;
import org.apache.kafka.connect.data.SchemaBuilder;
import org.apache.kafka.connect.data.Struct;
import org.apache.kafka.connect.header.ConnectHeaders;
import org.apache.kafka.connect.header.Headers;
import org.apache.kafka.connect.source.SourceRecord;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/** Makes Connect's records out of pages. */
final class SourceRecords {
    static final String PARTITION_KEY = "database";

    private static final Mark<String> MASK = Mark.text("mask");

    /** Room for the headers and Kafka's framing. */
    private static final int RECORD_OVERHEAD_BYTES = 400;

    private static final Schema HEARTBEAT = SchemaBuilder.struct()
            .name("io.couchflow.Heartbeat")
            .field("database", Schema.STRING_SCHEMA)
            .field("seq", Schema.STRING_SCHEMA)
            .build();

    private final FeedSettings settings;
    private final @Nullable TopicRouter router;
    private final RecordFormat documentFormat;
    private final RecordFormat heartbeatFormat;
    private final boolean keysAreBytes;
    private final boolean shared;
    private final boolean keepsDeleted;
    private final int maxBytes;
    private final String split;
    private final String mask;
    private final Redactor redactor;
    private final UnmatchedPathCheck paths;
    private final Function<String, @Nullable Table> tableOfTopic;
    private final Map<String, Long> acceptedLosses = new ConcurrentHashMap<>();

    SourceRecords(FeedSettings settings, @Nullable TopicRouter router, Function<String, @Nullable Table> tableOfTopic) {
        this.tableOfTopic = tableOfTopic;
        TransformChain pipeline = new TransformChain(settings.config());
        this.settings = settings;
        this.router = router;
        this.split = pipeline.splitName();
        this.mask = pipeline.maskFingerprint();
        this.redactor = TableSettings.redactor(settings.config());
        this.paths = new UnmatchedPathCheck(
                new UnmatchedPaths(List.of(), redactor), LoggerFactory.getLogger(FeedTask.class)::warn);
        this.documentFormat = pipeline.documentFormat();
        this.heartbeatFormat = pipeline.converterFormat("value");
        this.keysAreBytes = pipeline.converterFormat("key") == RecordFormat.BYTES;
        this.keepsDeleted = TableSettings.keepsDeleted(settings.config());
        this.shared = settings.sharesTopic();
        this.maxBytes = settings.maxRecordBytes();
    }

    static Map<String, String> partition(String database) {
        return Map.of(PARTITION_KEY, database);
    }

    /** Only the last record carries the page's new position, so a crash among them loses none. */
    List<SourceRecord> of(ChangePage page) {
        String topic = settings.topic(page.database());
        Function<String, RowKey> keyOfId = id -> new RowKey(shared ? page.database() : null, id);
        List<TopicRouter.Delivery> deliveries = new ArrayList<>();
        List<Change> routed = new ArrayList<>(page.changes().size());
        for (Change change : page.changes()) {
            if (change.table() == null) {
                routed.add(change);
            } else {
                deliveries.add(
                        new TopicRouter.Delivery(change, change.table(), tableOfTopic.apply(change.table()), false));
            }
        }
        deliveries.addAll(
                router == null
                        ? Lists.transform(
                                routed,
                                change -> new TopicRouter.Delivery(
                                        change, topic, null, keepsDeleted && change.json() == null && !change.purged()))
                        : router.route(topic, routed, keyOfId));
        CountDownLatch inFlight = new CountDownLatch(deliveries.size());
        Map<String, String> partition = partition(page.database());
        Map<String, String> before = offset(page.database(), page.from());
        List<SourceRecord> records = new ArrayList<>(deliveries.size());
        for (TopicRouter.Delivery delivery : deliveries) {
            Change change = keepsDeleted && delivery.deleted()
                    ? withStub(delivery.change())
                    : redacted(page, delivery.change());
            String key = change.table() == null ? keyOfId.apply(change.id()).full() : change.id();
            byte[] json = change.json();
            checkSize(page, change);
            records.add(new TrackedRecord(
                    partition,
                    records.size() == deliveries.size() - 1 ? offset(page.database(), page.to()) : before,
                    delivery.topic(),
                    key(key),
                    // JsonConverter writes a true tombstone only without a schema.
                    json == null
                            ? SchemaAndValue.NULL
                            : new SchemaAndValue(documentFormat.schema, documentFormat.of(change.id(), json)),
                    headers(page, delivery),
                    inFlight,
                    router == null ? written -> {} : written -> router.written(key, written)));
        }
        if (page.caughtUp() && !records.isEmpty()) {
            paths.finish();
        }
        return records;
    }

    /** Compaction would drop a tombstone, and with it all that the topic knows of the row that the sinks keep. */
    private static Change withStub(Change delete) {
        return delete.withJson(new JsonTree(ImmutableMap.of("_id", delete.id(), "_deleted", true)).toJson());
    }

    private Change redacted(ChangePage page, Change change) {
        byte[] json = change.json();
        if (json == null || redactor.isEmpty()) {
            return change;
        }
        paths.observe(page.from().number() == 0, json);
        return change.withJson(redactor.apply(change.id(), json));
    }

    SourceRecord heartbeat(String database, Position position) {
        boolean struct = heartbeatFormat == RecordFormat.MAP;
        Object value = struct
                ? new Struct(HEARTBEAT).put("database", database).put("seq", position.seq())
                : heartbeatFormat.of(
                        database, new JsonTree(ImmutableMap.of("database", database, "seq", position.seq())).toJson());
        return new SourceRecord(
                partition(database),
                offset(database, position),
                RecordHeaders.HEARTBEAT_TOPIC,
                null,
                key(database).schema(),
                key(database).value(),
                struct ? HEARTBEAT : heartbeatFormat.schema,
                value,
                null,
                new ConnectHeaders().addBoolean(RecordHeaders.HEARTBEAT, true));
    }

    /** Takes up a stored position. Refuses one that was reached under another split, whose tables would keep their rows for ever. */
    void resume(String database, Position stored) {
        String before = stored.get(TransformChain.SPLIT).orElse(split);
        stored.get(TopicContents.LOST_RECORDS).ifPresent(lost -> acceptedLosses.put(database, lost));
        if (stored.has(Reconciliation.RELOADING)) {
            return;
        }
        if (!before.equals(split)) {
            throw ServerException.fatal(
                    "The split of " + Json.quote(database) + " was " + Json.quote(before) + " and is now "
                            + Json.quote(split)
                            + ". Change it back, or apply it. " + SourceMessages.RELOAD_ON_WORKER);
        }
        // An offset that was written by hand has neither mark.
        if (stored.has(TransformChain.SPLIT) && !stored.get(MASK).orElse("").equals(mask)) {
            throw ServerException.fatal(Json.quote(database) + " was copied under another " + TableSettings.MASK
                    + " or "
                    + TableSettings.MASK_KEY + ", so its older rows would not match. Change it back, or apply it. "
                    + SourceMessages.RELOAD_ON_WORKER);
        }
    }

    long acceptedLoss(String database) {
        return acceptedLosses.getOrDefault(database, 0L);
    }

    private Map<String, String> offset(String database, Position position) {
        Position marked =
                (mask.isEmpty() ? position.without(MASK) : position.with(MASK, mask)).with(TransformChain.SPLIT, split);
        return (acceptedLoss(database) == 0 ? marked : marked.with(TopicContents.LOST_RECORDS, acceptedLoss(database)))
                .toOffset();
    }

    private Headers headers(ChangePage page, TopicRouter.Delivery delivery) {
        Change change = delivery.change();
        Headers headers = new ConnectHeaders()
                .addString(RecordHeaders.DATABASE, page.database())
                .addString(
                        RecordHeaders.SEQ,
                        requireNonNullElse(change.seq(), page.to().seq()));
        if (change.rev() != null) {
            headers.addString(RecordHeaders.REV, change.rev());
        }
        change.headers().forEach(headers::addString);
        if (delivery.deleted()) {
            headers.addBoolean(RecordHeaders.DELETED, true);
        }
        if (change.purged()) {
            headers.addBoolean(RecordHeaders.PURGED, true);
        }
        if (shared) {
            headers.addBoolean(RecordHeaders.SHARED, true);
        }
        if (!redactor.isEmpty()) {
            headers.addString(
                    RecordHeaders.REDACTED, redactor.hasMasks() ? RecordHeaders.MASKED : RecordHeaders.EXCLUDED);
        }
        if (delivery.table() != null) {
            headers.addString(RecordHeaders.TABLE, delivery.table().name());
        } else if (router != null) {
            headers.addString(RecordHeaders.SOURCE, delivery.topic());
        }
        return headers;
    }

    /** The producer's own refusal names no document, and under errors.tolerance=all it skips the record. */
    private void checkSize(ChangePage page, Change change) {
        long bytes = change.bytes() + page.to().seq().length() + RECORD_OVERHEAD_BYTES;
        if (bytes > maxBytes) {
            throw ServerException.fatal("The document " + Json.quote(change.id()) + " in " + Json.quote(page.database())
                    + " needs a record of about " + bytes + " bytes, and the limit is " + maxBytes + ". Raise "
                    + FeedSettings.PRODUCER_MAX_REQUEST + " and the topic's max.message.bytes (for new topics,"
                    + " topic.creation.default.max.message.bytes). If the worker's producer already allows more, say so in "
                    + FeedSettings.MAX_RECORD_BYTES + ".");
        }
    }

    private SchemaAndValue key(String text) {
        return keysAreBytes
                ? new SchemaAndValue(Schema.BYTES_SCHEMA, text.getBytes(UTF_8))
                : new SchemaAndValue(Schema.STRING_SCHEMA, text);
    }
}
