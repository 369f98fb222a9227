// SPDX-License-Identifier: Apache-2.0
package io.couchflow.feed.connect;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Strings;
import com.google.common.base.Throwables;
import com.google.common.collect.Sets;
import com.google.common.primitives.Bytes;
import io.couchflow.errors.ServerException;
import io.couchflow.feed.Change;
import io.couchflow.feed.FeedSettings;
import io.couchflow.feed.Mark;
import io.couchflow.feed.ReaderSettings;
import io.couchflow.feed.reconcile.Observation;
import io.couchflow.feed.reconcile.ObservationStore;
import io.couchflow.feed.reconcile.UnreadableCopyException;
import io.couchflow.json.Json;
import io.couchflow.plugin.RecordHeaders;
import io.couchflow.tables.TableSettings;
import io.couchflow.tables.catalog.Catalog;
import io.couchflow.tables.catalog.CatalogException;
import io.couchflow.tables.catalog.CatalogTopic;
import io.couchflow.tables.catalog.Table;
import io.couchflow.tables.flatten.RowKey;
import io.couchflow.tables.routing.Router;
import io.couchflow.tables.routing.Split;
import java.nio.ByteBuffer;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.OffsetOutOfRangeException;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.errors.InterruptException;
import org.apache.kafka.common.errors.RetriableException;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.utils.Utils;
import org.jspecify.annotations.Nullable;

/**
 * What a source's topics hold, and so its sinks: the last record of each key, in flat memory. An observation's table is the
 * topic to which the source sends that table's records, before any transform.
 */
public final class TopicContents {
    /** How many records the topics had lost when a reload last removed the sinks' stray rows. */
    public static final Mark<Long> LOST_RECORDS = Mark.number("topics.lost");

    /** How the doubt begins that only such a reload ends. */
    public static final String CUT = "Retention has deleted records of its topics";

    /** Keeps the many records of a busy document from all being stored. */
    private static final int RECENT_KEYS = 10_000;

    private static final byte[] MARKED_DELETED = "\"_deleted\":true".getBytes(UTF_8);
    private static final StoredText HEADERS = new StoredText(true, false);

    private final FeedSettings settings;
    private final TransformChain chain;
    private final @Nullable CatalogTopic catalog;
    private final CatalogTopic brokers;
    private final StoredText keys;
    private final boolean holdsRows;
    private final boolean renamed;
    private final Split split;
    private final Map<String, Table> tables = new ConcurrentHashMap<>();
    private volatile byte[] anyKey = {};

    /** For the source's own task. The catalog's brokers are taken to have the topics too, unless the producer has others. */
    static TopicContents ofTask(FeedSettings settings) {
        CatalogTopic catalog = new TransformChain(settings.config()).catalog().orElse(null);
        boolean elsewhere = settings.config().originals().containsKey("producer.override.bootstrap.servers");
        Map<String, Object> client = new HashMap<>(catalog == null || elsewhere ? Map.of() : catalog.client());
        client.putAll(settings.config().originalsWithPrefix("consumer.override."));
        return new TopicContents(settings, catalog, client);
    }

    /** @param client the settings with which the topics are read */
    public TopicContents(FeedSettings settings, @Nullable CatalogTopic catalog, Map<String, Object> client) {
        this.brokers = new CatalogTopic(CatalogTopic.DEFAULT_NAME, client);
        this.settings = settings;
        this.chain = new TransformChain(settings.config());
        this.catalog = catalog;
        this.keys = chain.keys();
        this.holdsRows = chain.flatten().isPresent();
        this.renamed = !settings.reconcileTopics().isEmpty();
        this.split = chain.split();
    }

    Observation observe(String database, Change listed) {
        RowKey key = new RowKey(settings.sharesTopic() ? database : null, listed.id());
        String place = renamed || split instanceof Split.ByField
                ? null
                : Strings.nullToEmpty(
                        Router.routeOf(split, database, listed.id(), null).value());
        return Observation.listed(database, holdsRows ? key.id() : key.full(), listed, place);
    }

    /** The table of a topic that has been read. */
    @Nullable
    Table tableOf(String topic) {
        return tables.get(topic);
    }

    /** The topic that carries a table's records to the sinks. */
    public String topicOf(Table table) {
        return holdsRows ? table.name() : table.topic();
    }

    public boolean holdsRows() {
        return holdsRows;
    }

    /** The topic that carries what was observed in a table. */
    public String carrier(String observedTable) {
        Table table = tables.get(observedTable);
        return table == null ? observedTable : topicOf(table);
    }

    /** The id of the row that a sink makes of what was observed. */
    public String rowId(Observation held) {
        return holdsRows ? held.id() : RowKey.of(held.id()).id();
    }

    /** A key as the topics that have been read have them. */
    public byte[] key(String id) {
        if (anyKey.length == 0 && chain.converterFormat("key") == RecordFormat.MAP) {
            throw new UnreadableCopyException("Its topics are empty, so the form of their keys is not known.");
        }
        return keys.writeLike(anyKey, id);
    }

    /**
     * Returns how many records the topics have lost. A deleted document counts as kept, since a sink may keep its row.
     *
     * @throws UnreadableCopyException if waiting will not help
     */
    public long read(String database, Consumer<Observation> rows) throws InterruptedException {
        try (ObservationStore log = new ObservationStore()) {
            Map<String, Table> byTopic = new HashMap<>();
            TopicReader reader = open(database, byTopic);
            Map<List<String>, Observation> recent = new HashMap<>();
            reader.readOn(ReaderSettings.FOR_EVER, record -> {
                Observation seen = observe(database, record, byTopic.get(record.topic()));
                if (seen != null) {
                    recent.put(List.of(record.topic(), seen.id()), seen);
                }
                if (recent.size() == RECENT_KEYS) {
                    recent.values().forEach(log::add);
                    recent.clear();
                }
            });
            recent.values().forEach(log::add);
            log.forEach(document -> latest(document.observations()).forEach(rows));
            return reader.lostRecords();
        } catch (InterruptException e) {
            throw new InterruptedException();
        } catch (KafkaException | CatalogException e) {
            throw failure(database, e);
        }
    }

    /** The same count, without reading. */
    public long lostRecords(String database) {
        try {
            return open(database, new HashMap<>()).lostRecords();
        } catch (KafkaException | CatalogException e) {
            throw failure(database, e);
        }
    }

    /** Kafka's own message is left out, because it may quote a setting. */
    private static RuntimeException failure(String database, RuntimeException e) {
        Throwable cause = Throwables.getRootCause(e);
        String what = "Its topics cannot be read (" + cause.getClass().getSimpleName() + ").";
        return cause instanceof RetriableException || cause instanceof OffsetOutOfRangeException
                ? ServerException.retriable(Json.quote(database) + " cannot be reconciled yet. " + what)
                : new UnreadableCopyException(
                        what
                                + " Give the connector a login that may describe and read them, in catalog.* or consumer.override.*.");
    }

    /** @param byTopic is given the tables of the topics */
    private TopicReader open(String database, Map<String, Table> byTopic) {
        if (!brokers.client().containsKey("bootstrap.servers")) {
            throw new UnreadableCopyException("The task does not know the brokers of its topics. Set "
                    + (catalog == null ? TableSettings.CATALOG_SERVERS : "consumer.override.bootstrap.servers") + ".");
        }
        if (renamed) {
            return new TopicReader(
                    brokers,
                    TopicReader.matching(brokers, Pattern.compile(settings.reconcileTopics())),
                    IsolationLevel.READ_COMMITTED);
        }
        chain.opaqueTransform().ifPresent(name -> {
            throw new UnreadableCopyException("The transform " + Json.quote(name) + " may rename its topics. If it"
                    + " leaves keys and headers alone, name the topics in " + FeedSettings.RECONCILE_TOPICS + ".");
        });
        String source = settings.topic(database);
        byTopic.putAll(tablesOf(source));
        return new TopicReader(
                brokers,
                Sets.union(byTopic.keySet(), holdsRows ? Set.of() : Set.of(source)),
                IsolationLevel.READ_COMMITTED);
    }

    /** By the topics that carry them. Those of an earlier split are among them. */
    private Map<String, Table> tablesOf(String source) {
        Map<String, Table> byTopic = new HashMap<>();
        // A pipeline without tables has no catalog.
        if (catalog != null
                && !new TopicReader(catalog, List.of(catalog.name()), IsolationLevel.READ_UNCOMMITTED)
                        .topics()
                        .isEmpty()) {
            try (Catalog entries = catalog.openReadOnly()) {
                for (Table table : entries.tablesOf(source)) {
                    byTopic.put(topicOf(table), table);
                    tables.put(table.topic(), table);
                }
            }
        }
        return byTopic;
    }

    /** Null for a record of another database. */
    private @Nullable Observation observe(
            String database, ConsumerRecord<byte[], ByteBuffer> record, @Nullable Table table) {
        String owner = header(record, RecordHeaders.DATABASE);
        if (record.key() == null || !(owner.equals(database) || (owner.isEmpty() && !renamed))) {
            return null;
        }
        anyKey = record.key();
        String id = keys.read(record.key());
        RowKey key = settings.sharesTopic() ? RowKey.ofShared(id) : RowKey.of(id);
        if (settings.sharesTopic() && !database.equals(key.database())) {
            return null;
        }
        Observation row = Observation.row(
                database,
                id,
                key.documentId(),
                header(record, RecordHeaders.REV),
                table == null ? "" : Strings.nullToEmpty(table.route().value()),
                table == null ? record.topic() : table.topic(),
                record.value() == null
                        || !header(record, RecordHeaders.DELETED).isEmpty()
                        || (holdsRows && isMarkedDeleted(record.value())));
        return header(record, RecordHeaders.PURGED).isEmpty() ? row : row.as(Observation.Type.ABSENCE);
    }

    private static boolean isMarkedDeleted(ByteBuffer row) {
        return Bytes.indexOf(Utils.toArray(row), MARKED_DELETED) >= 0;
    }

    private static String header(ConsumerRecord<?, ?> record, String name) {
        Header header = record.headers().lastHeader(name);
        return header == null || header.value() == null ? "" : HEADERS.read(header.value());
    }

    /** A renamed topic cannot be addressed, so only one of them counts, and a row before a kept one. */
    private Stream<Observation> latest(List<Observation> records) {
        Map<String, Observation> byTopic = new HashMap<>();
        records.forEach(record -> byTopic.put(record.table(), record));
        Stream<Observation> held = byTopic.values().stream().filter(record -> !record.isOfSource());
        return renamed ? held.max(Comparator.comparing(Observation::isRow)).stream() : held;
    }
}
