// SPDX-License-Identifier: Apache-2.0
package io.couchflow.couchbase.sink;

import com.google.common.cache.CacheBuilder;
import com.google.common.cache.CacheLoader;
import com.google.common.cache.LoadingCache;
import io.couchflow.couchbase.connection.Keyspace;
import io.couchflow.errors.InputException;
import io.couchflow.plugin.RecordHeaders;
import io.couchflow.values.Unions;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;
import org.apache.kafka.connect.data.SchemaAndValue;
import org.apache.kafka.connect.errors.ConnectException;
import org.apache.kafka.connect.sink.SinkRecord;

/** Turns records into writes, by their topic's settings. */
final class RecordReader {
    private static final int MAX_BODY_BYTES = 20 << 20;

    /** @param exclusive whether no other topic can name the same document */
    private record Route(TopicSettings settings, Keyspace keyspace, boolean exclusive) {}

    private final TopicSettings defaults;
    private final Map<String, TopicSettings> byTopic = new HashMap<>();
    private final boolean oneTopic;
    /** A transform may make up topics without end. */
    private final LoadingCache<String, Route> routes =
            CacheBuilder.newBuilder().concurrencyLevel(1).maximumSize(10_000).build(CacheLoader.from(this::route));

    RecordReader(SinkSettings settings) {
        defaults = settings.topic(Map.of());
        settings.overrides().forEach((topic, overrides) -> byTopic.put(topic, settings.topic(overrides)));
        oneTopic = settings.topics().size() == 1;
    }

    /** @throws BadRecordException if the record is at fault, and otherwise something that stops the task */
    Write read(SinkRecord record) {
        Route route = routes.getUnchecked(record.topic());
        if (!route.exclusive() && isSplit(record)) {
            throw new ConnectException("The topic " + record.topic() + " is one part of a split database, so its"
                    + " tombstones could delete documents that have moved to another part. Take the split off the source,"
                    + " or give each topic its own documents with ${topic} in " + TopicSettings.COLLECTION + " or "
                    + TopicSettings.ID + ".");
        }
        try {
            return write(record, route);
        } catch (InputException unreadable) {
            throw new BadRecordException(String.valueOf(unreadable.getMessage()));
        }
    }

    private static Write write(SinkRecord record, Route route) {
        TopicSettings settings = route.settings();
        RecordContent content = content(record, settings);
        Write.Target target = new Write.Target(route.keyspace(), settings.id().idOf(record, content));
        Body body = content.body();
        if (body == null) {
            return new Write(record, target, null, new Expiry.Never());
        }
        try {
            Expiry expiry = settings.expiry().of(record, content);
            Instant now = Instant.now();
            if (body.bytes().length > MAX_BODY_BYTES && !expiry.asOf(now).isOver(now)) {
                throw new BadRecordException("It has " + body.bytes().length + " bytes, and Couchbase takes 20 MiB.");
            }
            return new Write(record, target, body, expiry);
        } catch (BadRecordException | InputException e) {
            throw new BadRecordException("The document " + target + " cannot be stored. " + e.getMessage());
        }
    }

    private static RecordContent content(SinkRecord record, TopicSettings settings) {
        SchemaAndValue value = Unions.open(record.valueSchema(), record.value());
        Object key = Unions.open(record.keySchema(), record.key()).value();
        if (value.value() == null) {
            return RecordContent.withoutFields(key, null);
        }
        return switch (settings.format()) {
            case DOCUMENT -> DocumentFormat.read(record, key, value, settings);
            case ENVELOPE -> EnvelopeFormat.read(value, settings);
        };
    }

    private static boolean isSplit(SinkRecord record) {
        return record.headers().lastWithName(RecordHeaders.TABLE) != null
                || record.headers().lastWithName(RecordHeaders.SOURCE) != null;
    }

    private Route route(String topic) {
        TopicSettings settings = byTopic.getOrDefault(topic, defaults);
        Keyspace keyspace = settings.keyspace(topic);
        boolean sharesKeyspace = (!defaults.collectionNamesTopic()
                        && defaults.keyspace(topic).equals(keyspace))
                || byTopic.entrySet().stream()
                        .anyMatch(other -> !other.getKey().equals(topic)
                                && other.getValue().keyspace(other.getKey()).equals(keyspace));
        return new Route(settings, keyspace, oneTopic || settings.id().namesTopic() || !sharesKeyspace);
    }
}
