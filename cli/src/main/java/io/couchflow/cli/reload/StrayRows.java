// SPDX-License-Identifier: Apache-2.0
package io.couchflow.cli.reload;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toCollection;

import com.google.common.collect.Maps;
import io.couchflow.cli.console.Console;
import io.couchflow.copy.CopyLayout;
import io.couchflow.copy.TargetListing;
import io.couchflow.copy.TargetReader;
import io.couchflow.errors.CouchflowException;
import io.couchflow.feed.FeedSettings;
import io.couchflow.feed.Position;
import io.couchflow.feed.Reconciliation;
import io.couchflow.feed.connect.TopicContents;
import io.couchflow.feed.reconcile.Observation;
import io.couchflow.feed.reconcile.ObservationStore;
import io.couchflow.json.Json;
import io.couchflow.plugin.RecordHeaders;
import io.couchflow.tables.catalog.Catalog;
import io.couchflow.tables.catalog.CatalogTopic;
import io.couchflow.tables.routing.Split;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import java.util.function.Function;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.ByteArraySerializer;

/**
 * Removes the rows that sinks have and their topics do not, which a task cannot know of: those of records that retention
 * deleted, and those whose tombstones a sink missed. It sends tombstones, so that each sink removes them in its own way.
 */
final class StrayRows {
    private final FeedSettings settings;
    private final List<SinkTargets.Sink> sinks;
    private final Function<SinkTargets.Sink, Catalog> catalogs;
    private final CatalogTopic brokers;
    private final TopicContents topics;
    private final Map<String, Long> lostBefore;

    StrayRows(
            Pipeline pipeline,
            List<SinkTargets.Sink> sinks,
            Function<SinkTargets.Sink, Catalog> catalogs,
            Set<String> databases) {
        this.settings = pipeline.settings();
        this.sinks = sinks;
        this.catalogs = catalogs;
        this.brokers = sinks.get(0).catalog();
        this.topics = new TopicContents(settings, brokers, brokers.client());
        this.lostBefore = Maps.toMap(databases, topics::lostRecords);
    }

    /** Every document must have been written again, and the source must be stopped. Returns what it did. */
    List<String> remove() throws InterruptedException {
        AtomicLong removed = new AtomicLong();
        AtomicReference<Exception> failure = new AtomicReference<>();
        try (Producer<byte[], byte[]> producer =
                new KafkaProducer<>(brokers.client(), new ByteArraySerializer(), new ByteArraySerializer())) {
            for (String database : lostBefore.keySet()) {
                find(database, tombstone -> {
                    removed.incrementAndGet();
                    Future<?> unused =
                            producer.send(tombstone, (sent, refusal) -> failure.compareAndSet(null, refusal));
                });
            }
        }
        if (failure.get() != null) {
            throw new CouchflowException("Cannot write to the source's topics ("
                    + failure.get().getClass().getSimpleName() + "). See --catalog-config.");
        }
        List<String> lines = new ArrayList<>(
                removed.get() == 0
                        ? List.of()
                        : List.of("Removed " + Console.count(removed.get(), "row") + " that the topics lacked."));
        sinks.stream()
                .filter(sink -> !isPredictable(sink))
                .forEach(
                        sink -> lines.add(
                                sink.name()
                                        + " was not searched for rows that the topics lack, because a transform may change their keys or tables."));
        return lines;
    }

    private boolean isPredictable(SinkTargets.Sink sink) {
        return sink.flatten().opaqueTransform().isEmpty();
    }

    private void find(String database, Consumer<ProducerRecord<byte[], byte[]>> tombstones)
            throws InterruptedException {
        try (ObservationStore seen = new ObservationStore()) {
            long lost = topics.read(
                    database,
                    held -> seen.add(Observation.row(
                                    database,
                                    topics.rowId(held),
                                    held.documentId(),
                                    "",
                                    "",
                                    topics.carrier(held.table()),
                                    !held.isRow())
                            .as(held.isRow() ? Observation.Type.DOCUMENT : Observation.Type.ABSENCE)));
            if (lost != requireNonNull(lostBefore.get(database))) {
                throw new CouchflowException(
                        "Retention deleted records of " + Json.quote(database) + " during the reload, so"
                                + " its topics may lack documents. Give them cleanup.policy=compact, and reload again.");
            }
            sinks.stream().filter(this::isPredictable).forEach(sink -> readRows(sink, database, seen::add));
            seen.forEach(document -> {
                Set<String> strayIn =
                        document.rows().stream().map(Observation::table).collect(toCollection(TreeSet::new));
                document.observations().stream()
                        .filter(held -> held.type() == Observation.Type.DOCUMENT)
                        .forEach(held -> strayIn.remove(held.table()));
                for (String topic : strayIn) {
                    ProducerRecord<byte[], byte[]> tombstone =
                            new ProducerRecord<>(topic, topics.key(document.id()), null);
                    tombstone.headers().add(RecordHeaders.PURGED, "true".getBytes(UTF_8));
                    tombstones.accept(tombstone);
                }
            });
        }
    }

    /** Each names the topic that feeds its table. */
    private void readRows(SinkTargets.Sink sink, String database, Consumer<Observation> rows) {
        String source = settings.topic(database);
        boolean splitsItself = !topics.holdsRows() && !sink.flatten().split().equals(Split.NONE);
        Catalog catalog = catalogs.apply(sink);
        CopyLayout layout = new CopyLayout(catalog, settings::topic, settings.sharesTopic());
        try (TargetReader reader = requireNonNull(sink.target()).inspect(true)) {
            new TargetListing(reader, layout, Set.of(database), null).readAll(row -> {
                if (row.isRow()) {
                    String topic = splitsItself ? source : topics.topicOf(catalog.tableNamed(row.table()));
                    rows.accept(Observation.row(database, row.id(), row.id(), "", "", topic, false));
                }
            });
        }
    }

    /** Tells the task that the records which its topics have lost so far left no row behind. */
    Map<String, Position> accept(Map<String, Position> positions) {
        if (!sinks.stream().allMatch(this::isPredictable)) {
            return positions;
        }
        Map<String, Position> accepted = new HashMap<>(positions);
        accepted.replaceAll((database, position) -> {
            long lost = requireNonNull(lostBefore.get(database));
            boolean cured = position.get(Reconciliation.DOUBT).orElse("").startsWith(TopicContents.CUT);
            Position marked = lost == 0 ? position : position.with(TopicContents.LOST_RECORDS, lost);
            return cured ? marked.without(Reconciliation.DOUBT) : marked;
        });
        return accepted;
    }
}
