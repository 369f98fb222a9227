// SPDX-License-Identifier: Apache-2.0
package io.couchflow.feed.connect;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.toSet;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import io.couchflow.feed.Change;
import io.couchflow.feed.ChangePage;
import io.couchflow.feed.FeedSettings;
import io.couchflow.feed.Position;
import io.couchflow.plugin.RecordHeaders;
import io.couchflow.tables.catalog.Catalog;
import io.couchflow.tables.catalog.MemoryCatalogLog;
import io.couchflow.tables.catalog.Route;
import io.couchflow.tables.catalog.TableNames;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.function.Function;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.apache.kafka.common.config.AbstractConfig;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.connect.header.Header;
import org.apache.kafka.connect.source.SourceRecord;
import org.junit.jupiter.api.Test;

class SourceRecordsTest {
    private static final String FLATTEN = "io.couchflow.smt.FlattenDocument";
    private static final Map<String, String> SPLIT =
            Map.of("split.field", "type", "catalog.bootstrap.servers", "unused");

    private final List<String> catalogLog = new ArrayList<>();

    private Catalog catalog() {
        return new Catalog(new MemoryCatalogLog(catalogLog), TableNames.CLUSTER);
    }

    /** As a task that has just started would make them. */
    private SourceRecords records(Map<String, String> config) {
        FeedSettings settings =
                new FeedSettings(new AbstractConfig(FeedSettings.define(new ConfigDef()), config, false));
        return new SourceRecords(
                settings,
                new TransformChain(settings.config())
                        .splitting()
                        .map(splitting -> new TopicRouter(splitting, catalog(), false, warning -> {}))
                        .orElse(null),
                topic -> null);
    }

    private static Change change(String id, String json) {
        return new Change(
                id, "1-x", json == null ? null : json.replace('\'', '"').getBytes(UTF_8), null);
    }

    private static Change typed(String id, String type) {
        return change(id, "{'type':'" + type + "'}");
    }

    private static ChangePage page(Change... changes) {
        return new ChangePage("shop", Position.of("1-a"), Position.of("9-z"), List.of(changes), true, 0);
    }

    private static List<String> routes(SourceRecords records, Change... changes) {
        return Lists.transform(
                records.of(page(changes)), record -> (record.value() == null ? "clear " : "put ") + record.topic());
    }

    @Test
    void onlyThePagesLastRecordCarriesItsPosition() {
        List<SourceRecord> records =
                records(Map.of("topic.prefix", "couch.")).of(page(change("a", "{}"), change("b", null)));
        assertThat(records)
                .extracting(
                        SourceRecord::topic,
                        SourceRecord::key,
                        SourceRecord::value,
                        SourceRecord::sourcePartition,
                        SourceRecord::sourceOffset)
                .containsExactly(
                        tuple(
                                "couch.shop",
                                "a",
                                Map.of(),
                                Map.of("database", "shop"),
                                Map.of("seq", "1-a", "version", "1", "split", "none")),
                        tuple(
                                "couch.shop",
                                "b",
                                null,
                                Map.of("database", "shop"),
                                Map.of("seq", "9-z", "version", "1", "split", "none")));
        assertThat(records.get(0).headers())
                .extracting(Header::key, Header::value)
                .containsExactly(
                        tuple("couchflow.database", "shop"),
                        tuple("couchflow.seq", "9-z"),
                        tuple("couchflow.rev", "1-x"));
    }

    @Test
    void theValuesFormSuitsWhatComesNext() {
        Function<Map<String, String>, Object> value = config -> records(config)
                .of(page(change("a", "{'n':[1,2.0,9223372036854775808,null]}")))
                .get(0)
                .value();
        assertThat(value.apply(Map.of("value.converter", "org.apache.kafka.connect.converters.ByteArrayConverter")))
                .isInstanceOf(byte[].class);
        assertThat(value.apply(Map.of("value.converter", " StringConverter")))
                .isEqualTo("{\"n\":[1,2.0,9223372036854775808,null]}");
        assertThat(value.apply(Map.of("transforms", " f , g", "transforms.f.type", FLATTEN)))
                .isInstanceOf(byte[].class);
        String script = "io.couchflow.script.TransformDocument";
        assertThat(value.apply(Map.of("transforms", "s,f", "transforms.s.type", script, "transforms.f.type", FLATTEN)))
                .isInstanceOf(byte[].class);
        assertThat(value.apply(Map.of("transforms", "s", "transforms.s.type", script)))
                .isInstanceOf(Map.class);
        assertThat(value.apply(Map.of("transforms", "g,f", "transforms.f.type", FLATTEN)))
                .isEqualTo(Map.of("n", Arrays.asList(1L, 2.0, "9223372036854775808", null)))
                .hasToString("{\"n\":[1,2.0,9223372036854775808,null]}");
    }

    @Test
    void aSharedTopicHasTheDatabaseInItsKeys() {
        SourceRecord record = records(Map.of("topic.shared", "users"))
                .of(page(change("a", "{}")))
                .get(0);
        assertThat(record.topic()).isEqualTo("users");
        assertThat(record.key()).isEqualTo("shop:a");
    }

    @Test
    void aFirstLoadClearsOnlyWhatItHasFilled() {
        SourceRecords records = records(SPLIT);
        assertThat(routes(records, typed("u", "user"), typed("d", "draft"), change("gone", null), change("x", "{}")))
                .containsExactly("put shop_user", "put shop_draft", "put shop");
        assertThat(routes(records, typed("d", "order"), typed("u", "user")))
                .containsExactly("clear shop_draft", "put shop_order", "put shop_user");
        assertThat(routes(records, change("d", null))).containsExactly("clear shop_order");
    }

    @Test
    void afterARestartItClearsEveryOtherTableEvenWithoutAnOffset() {
        routes(records(SPLIT), typed("u", "user"), typed("d", "draft"));
        assertThat(routes(records(SPLIT), typed("d", "user"), change("u", null)))
                .containsExactly("clear shop_draft", "put shop_user", "clear shop_user", "clear shop_draft");
    }

    @Test
    void afterARestartANewDocumentClearsNothingUntilItsNextChange() {
        routes(records(SPLIT), typed("u", "user"), typed("d", "draft"));
        assertThat(routes(records(SPLIT), typed("n", "user").asNew(), typed("n", "user")))
                .containsExactly("put shop_user", "clear shop_draft", "put shop_user");
    }

    @Test
    void findsTheSplitOfATransformInItsChain() {
        Map<String, String> config = Map.of(
                "transforms",
                "f",
                "transforms.f.type",
                "FlattenDocument",
                "transforms.f.split.field",
                "type",
                "transforms.f.catalog.bootstrap.servers",
                "unused");
        assertThat(routes(records(config), typed("d", "draft"), typed("d", "order")))
                .containsExactly("put shop_draft", "clear shop_draft", "put shop_order");
    }

    @Test
    void behindAnotherTransformItSendsOneChangePerIdAndClearsTablesClaimedSince() {
        SourceRecords records = records(Map.of(
                "transforms",
                "script,f",
                "transforms.f.type",
                FLATTEN,
                "transforms.f.split.field",
                "type",
                "transforms.f.catalog.bootstrap.servers",
                "unused"));
        assertThat(routes(records, typed("d", "draft"), typed("d", "order"))).containsExactly("put shop");
        catalog().table(Route.of("shop", "chosen"));
        assertThat(records.of(page(typed("d", "order"))))
                .extracting(
                        SourceRecord::topic,
                        record -> record.value() == null,
                        record -> Iterables.getLast(record.headers()).value())
                .containsExactly(tuple("shop", true, "shop_chosen"), tuple("shop", false, "shop"));
    }

    @Test
    void aChangedSplitIsRefusedUnlessTheUserSetTheOffset() {
        Position stored = Position.fromOffset(
                records(Map.of()).of(page(change("a", "{}"))).get(0).sourceOffset());
        records(Map.of()).resume("shop", stored);
        records(SPLIT).resume("shop", Position.of("0"));
        assertThatThrownBy(() -> records(SPLIT).resume("shop", stored))
                .hasMessageContainingAll("was \"none\"", "now \"field type\"", "couchflow reload --connect");
    }

    @Test
    void aSplitNeedsACatalog() {
        assertThatThrownBy(() -> records(Map.of("split.field", "type")))
                .hasMessageContaining("catalog.bootstrap.servers");
    }

    @Test
    void aDocumentTooLargeForTheProducerIsNamed() {
        ChangePage page = page(change("big", "{'s':'" + "x".repeat(1 << 20) + "'}"));
        assertThatThrownBy(() -> records(Map.of()).of(page))
                .hasMessageContainingAll("\"big\"", "producer.override.max.request.size", "max.message.bytes");
        assertThat(records(Map.of("producer.override.max.request.size", " 2000000"))
                        .of(page))
                .hasSize(1);
    }

    /** Tasks crash and replay from an earlier change. At the end each document is in its last table and no other. */
    @Property(tries = 30, seed = "1")
    void theTablesEndEqualToTheDatabaseWhateverIsReplayed(@ForAll long seed) {
        catalogLog.clear();
        Random random = new Random(seed);
        Map<String, String> database = new HashMap<>();
        Set<String> rows = new HashSet<>();
        Set<String> unflushed = new LinkedHashSet<>();
        SourceRecords task = records(SPLIT);
        for (int step = 0; step < 100; step++) {
            String changed = "d" + random.nextInt(8);
            database.compute(changed, (id, old) -> random.nextInt(4) == 0 ? null : "t" + random.nextInt(5));
            unflushed.add(changed);
            boolean crash = random.nextInt(25) == 0 && step < 99;
            Change[] changes = unflushed.stream()
                    .map(id -> database.containsKey(id) ? typed(id, database.get(id)) : change(id, null))
                    .toArray(Change[]::new);
            List<SourceRecord> sent = task.of(page(changes));
            for (SourceRecord record : sent.subList(0, crash ? random.nextInt(sent.size() + 1) : sent.size())) {
                rows.remove(record.key() + " in " + record.topic());
                if (record.value() != null) {
                    rows.add(record.key() + " in " + record.topic());
                }
            }
            if (crash) {
                task = records(SPLIT);
            } else {
                unflushed.clear();
            }
        }
        assertThat(rows)
                .isEqualTo(database.keySet().stream()
                        .map(id -> id + " in shop_" + database.get(id))
                        .collect(toSet()));
    }

    @Test
    void redactsASplitsRecordsAndNoticesAnotherKey() {
        Map<String, String> config = new HashMap<>(SPLIT);
        config.putAll(Map.of("exclude", "pin", "mask", "**.phone", "mask.key", "one", "value.converter", "String"));
        SourceRecord record = records(config)
                .of(page(change("a", "{'type':'user','pin':1,'kin':[{'phone':'555'}]}")))
                .get(0);

        assertThat(record.topic()).isEqualTo("shop_user");
        assertThat((String) record.value()).matches("\\{\"type\":\"user\",\"kin\":\\[\\{\"phone\":\"[0-9a-f]{64}\"}]}");
        assertThat(record.headers().lastWithName(RecordHeaders.REDACTED).value())
                .isEqualTo(RecordHeaders.MASKED);
        Position stored = Position.fromOffset(record.sourceOffset());
        records(config).resume("shop", stored);
        for (Map<String, String> other :
                List.of(Map.of("mask.key", "two"), Map.of("mask", "phone"), Map.of("mask", ""))) {
            Map<String, String> changed = new HashMap<>(config);
            changed.putAll(other);
            assertThatThrownBy(() -> records(changed).resume("shop", stored))
                    .hasMessageContaining("another mask or mask.key");
        }
    }
}
