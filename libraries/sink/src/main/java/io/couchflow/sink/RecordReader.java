// SPDX-License-Identifier: Apache-2.0
package io.couchflow.sink;

import com.google.common.cache.CacheBuilder;
import com.google.common.cache.CacheLoader;
import com.google.common.cache.LoadingCache;
import io.couchflow.errors.InputException;
import io.couchflow.plugin.RecordHeaders;
import io.couchflow.values.Unions;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Function;
import org.apache.kafka.common.config.AbstractConfig;
import org.apache.kafka.connect.data.SchemaAndValue;
import org.apache.kafka.connect.errors.ConnectException;
import org.apache.kafka.connect.sink.SinkRecord;
import org.jspecify.annotations.Nullable;

/** Turns records into writes, by their topic's settings. */
public abstract class RecordReader<S extends TopicSettings<D>, D, W extends SinkWrite> {
    /** @param exclusive whether no other topic can name the same document */
    private record Route<S, D>(S settings, D destination, boolean exclusive) {}

    private final S defaults;
    private final Map<String, S> byTopic = new HashMap<>();
    private final boolean oneTopic;
    private final String destinationSetting;
    /** A transform may make up topics without end. */
    private final LoadingCache<String, Route<S, D>> routes =
            CacheBuilder.newBuilder().concurrencyLevel(1).maximumSize(10_000).build(CacheLoader.from(this::route));

    protected RecordReader(SinkSettings settings, Function<AbstractConfig, S> parser, String destinationSetting) {
        this.defaults = parser.apply(settings.forTopic(""));
        this.oneTopic = settings.topics().size() == 1;
        this.destinationSetting = destinationSetting;
        settings.overrides().keySet().forEach(topic -> byTopic.put(topic, parser.apply(settings.forTopic(topic))));
    }

    /** The key and the value come with any union replaced by its branch. */
    protected abstract W toWrite(
            SinkRecord record, @Nullable Object key, SchemaAndValue value, S settings, D destination);

    /** Throws a {@link BadRecordException} if the record is at fault. Any other exception stops the task. */
    public final W read(SinkRecord record) {
        Route<S, D> route = routes.getUnchecked(record.topic());
        if (!route.exclusive() && isSplit(record)) {
            throw new ConnectException("The topic " + record.topic() + " is one part of a split database, so its"
                    + " tombstones could delete documents that have moved to another part. Take the split off the source,"
                    + " or give each topic its own documents with ${topic} in " + destinationSetting + " or "
                    + RecordTemplate.ID + ".");
        }
        try {
            Object key = Unions.open(record.keySchema(), record.key()).value();
            SchemaAndValue value = Unions.open(record.valueSchema(), record.value());
            return toWrite(record, key, value, route.settings(), route.destination());
        } catch (InputException unreadable) {
            throw new BadRecordException(String.valueOf(unreadable.getMessage()));
        }
    }

    private static boolean isSplit(SinkRecord record) {
        return record.headers().lastWithName(RecordHeaders.TABLE) != null
                || record.headers().lastWithName(RecordHeaders.SOURCE) != null;
    }

    private Route<S, D> route(String topic) {
        S settings = byTopic.getOrDefault(topic, defaults);
        D destination = settings.destination(topic);
        boolean shared = (!defaults.destinationNamesTopic()
                        && defaults.destination(topic).equals(destination))
                || byTopic.entrySet().stream()
                        .anyMatch(other -> !other.getKey().equals(topic)
                                && other.getValue().destination(other.getKey()).equals(destination));
        return new Route<>(
                settings, destination, oneTopic || settings.id().placeholders().contains("topic") || !shared);
    }
}
