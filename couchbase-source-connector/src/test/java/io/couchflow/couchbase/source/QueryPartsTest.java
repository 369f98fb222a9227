// SPDX-License-Identifier: Apache-2.0
package io.couchflow.couchbase.source;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.couchflow.couchbase.connection.Keyspace;
import io.couchflow.feed.Change;
import io.couchflow.feed.Position;
import io.couchflow.json.JsonTree;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.kafka.common.config.AbstractConfig;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The query feed's statements, bodies and offsets. */
class QueryPartsTest {
    private static final SequenceIndex.Entry INDEXED = new SequenceIndex.Entry("é\"", 1, "1-a", 0);
    private static final byte[] SYNC = "{\"sequence\":7,\"rev\":\"2-b\",\"flags\":24}".getBytes(UTF_8);
    private static final List<Duration> DELAYS = List.of(Duration.ofSeconds(5), Duration.ofHours(1));

    @Test
    void aScanQuotesItsNamesAndSelectsOnlyTheKeysOfTheIndex() {
        assertThat(new IndexName("sg_allDocs_x1`").scan(Keyspace.of("my.bucket-1", "app.100%")))
                .isEqualTo("SELECT META(d).id AS id, S.`sequence` AS `sequence`, S.rev AS rev, S.flags AS flags"
                        .concat(" FROM `my.bucket-1`.`app`.`100%` AS d USE INDEX (`sg_allDocs_x1```)")
                        .concat(" WHERE S.`sequence` > $after AND S.`sequence` <= $upTo")
                        .concat(" AND META(d).id NOT LIKE '\\\\_sync:%' ORDER BY S.`sequence` LIMIT $size")
                        .replace("S.", "META(d).xattrs._sync."));
        assertThat(new IndexName("sg_allDocs_1").scan(Keyspace.of("b", "")))
                .contains("FROM `b` AS d", "WHERE d._sync.");
    }

    @Test
    void anIndexOfXattrsWinsOverAnOlderOne() {
        List<JsonTree> found = Stream.of("sg_allDocs_x1", "sg_allDocs_1")
                .map(name -> new JsonTree(Map.of("name", name)))
                .toList();

        assertThat(IndexName.choose(Keyspace.of("b", ""), found).name()).isEqualTo("sg_allDocs_x1");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            {}                                     | {
            { "é😀" : 1.50 , "n":1e400}            | {"é😀" : 1.50,"n":1e400,
            {"_rev":"x","a":{"_id":"\\n"},"b":true} | {"a":{"_id":"\\n"},"b":true,
            """)
    void aBodyKeepsItsBytes(String stored, String start) {
        Change change = new StoredDocument(INDEXED, stored.getBytes(UTF_8), SYNC).change();

        assertThat(Copy.text(change)).isEqualTo(start + "\"_id\":\"é\\\"\",\"_rev\":\"2-b\"}");
        assertThat(change.headers()).containsEntry(SequenceIndex.FLAGS_HEADER, "24");
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "[1]", "not JSON", "\0\0\0\1\177\177\177\177", "\0\0\1\0", "{\0}\0", "{\"cut\":"})
    void aDocumentOverwrittenWithSomethingElseIsGone(String stored) {
        assertThat(new StoredDocument(INDEXED, stored.getBytes(UTF_8), SYNC)
                        .change()
                        .json())
                .isNull();
    }

    @Test
    void rescansAreReadAsPeopleTypeThem() {
        assertThat(rescans(" 1H ,\r\n5 s,")).isEqualTo(DELAYS);
        assertThatThrownBy(() -> rescans(",")).hasMessageContaining("one duration or more");
    }

    private static List<Duration> rescans(String typed) {
        return new QuerySettings(new AbstractConfig(
                        SyncGatewaySourceConnector.definition(), Map.of("query.rescans", typed), false))
                .rescans();
    }

    @Test
    void anOffsetKeepsEachRescanAndItsTime() {
        QueryPosition cursors = QueryPosition.of(Position.of("10::20"), DELAYS).withNextTargets(1000);
        cursors = cursors.with(cursors.rescans().get(0).at(15));

        assertThat(cursors.position().toOffset())
                .isEqualTo(Map.of(
                        "version", "1", "seq", "10::20", "rescan.5000", "15 20 1000", "rescan.3600000", "10 20 1000"));
        assertThat(QueryPosition.of(cursors.position(), DELAYS)).isEqualTo(cursors);
    }

    @Test
    void aSeqThatAUserSetsWinsOverTheRescansBesideIt() {
        Position stored = QueryPosition.of(Position.of("10::20"), DELAYS)
                .withNextTargets(1000)
                .position();

        assertThat(QueryPosition.of(stored.at("3"), DELAYS)).isEqualTo(QueryPosition.of(Position.of("3"), DELAYS));
        assertThat(QueryPosition.of(stored.at("3::20"), DELAYS).rescans()).allMatch(rescan -> rescan.through() == 3);
    }
}
