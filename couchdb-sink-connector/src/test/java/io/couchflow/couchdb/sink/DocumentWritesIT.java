// SPDX-License-Identifier: Apache-2.0
package io.couchflow.couchdb.sink;

import static io.couchflow.couchdb.sink.DrivenSink.json;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.couchflow.testkit.CouchDb;
import io.couchflow.testkit.Database;
import io.couchflow.testkit.SinkTaskDriver;
import java.math.BigDecimal;
import java.math.MathContext;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.kafka.connect.data.Decimal;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.SchemaBuilder;
import org.apache.kafka.connect.data.Struct;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What records do to the documents of a single node. */
class DocumentWritesIT {
    private final CouchDb couch = CouchDb.shared();
    private final Database db = couch.createDatabase();

    @AutoClose
    private DrivenSink sink;

    @Test
    void insertsUpdatesDeletesAndRecreates() {
        start();
        sink.write("a", "{'n':1}", "b", "{}", "c", "{'n':3}", "never", null, "é/+ \u0000.", "{'n':4}");
        sink.write(
                "a",
                " {'_id':'other', '_rev':'9-x', '_conflicts':['1-y'], 'm':2} ",
                "b",
                null,
                "c",
                "{'_deleted':true,'why':'old'}");
        assertThat(sink.documents()).isEqualTo(Map.of("a", "{'m':2}", "é/+ \u0000.", "{'n':4}"));
        assertThat(sink.get("_changes?include_docs=true").findValuesAsText("why"))
                .containsExactly("old");

        sink.write("b", "{'back':true}");
        assertThat(sink.documents()).containsEntry("b", "{'back':true}");
        assertThat(sink.rev("b")).startsWith("3-");
        assertThat(sink.reported).isEmpty();
    }

    @Test
    void aRecordThatEqualsItsDocumentMakesNoRevision() {
        start();
        sink.write(
                "a",
                "{'n':1.10,'z':-0.0,'o':{'x':[1,null,'é'],'y':1e2},'big':123456789012345678901234567890}",
                "gone",
                "{}");
        sink.write("gone", null);
        String seq = sink.get("").path("update_seq").asText();
        sink.write(
                "a",
                "{'big':123456789012345678901234567890,'o':{'y':100.0,'x':[1,null,'\\u00e9']},'z':-0.0,'n':1.1}",
                "gone",
                null);

        assertThat(sink.get("").path("update_seq").asText()).isEqualTo(seq);
        assertThat(DrivenSink.metric("unchanged-records-total")).isEqualTo(2);
        assertThat(DrivenSink.metric("writes-total")).isEqualTo(5);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            {'n':1}                | {'n':1.0}
            {'n':1}                | {'n':'1'}
            {'n':9007199254740992} | {'n':9007199254740993}
            {'n':[1,2]}            | {'n':[2,1]}
            {'n':null}             | {}
            {}                     | {'n':null}
            {'n':null}             | {'m':null}
            {'n':{}}               | {'n':[]}
            """)
    void theSmallestDifferenceIsWritten(String first, String second) {
        start();
        sink.write("a", first);
        sink.write("a", second);
        assertThat(sink.documents()).isEqualTo(Map.of("a", second));
    }

    @Test
    void aDeleteRemovesEveryLiveLeafAndAnUpdateLeavesTheLosers() {
        for (String id : List.of("deleted", "updated", "equal")) {
            for (String rev : List.of("9-f", "10-a", "10-b")) {
                db.replicate(json("{'_id':'%s','_rev':'%s','of':'%s'}".formatted(id, rev, rev)));
            }
        }
        start();
        sink.write("deleted", null, "updated", "{'of':'10-a'}", "equal", "{'of':'10-b'}");

        assertThat(sink.documents()).isEqualTo(Map.of("updated", "{'of':'10-a'}", "equal", "{'of':'10-b'}"));
        assertThat(sink.get("updated?conflicts=true").path("_conflicts")).hasSize(2);
        assertThat(sink.rev("equal")).isEqualTo("10-b");
    }

    @Test
    void mergeAppliesEveryRecordAsAPatch() {
        db.put(json("{'_id':'a','keep':9007199254740993,'drop':1,'o':{'x':1,'y':[1]}}"));
        start("write.mode=merge");
        sink.write(
                "a",
                "{'drop':null,'o':{'y':[2]}}",
                "a",
                "{'o':{'z':{'deep':null}}}",
                "b",
                "{'x':1}",
                "b",
                null,
                "b",
                "{'y':2,'z':null}");
        assertThat(sink.documents())
                .isEqualTo(Map.of("a", "{'keep':9007199254740993,'o':{'x':1,'y':[2],'z':{}}}", "b", "{'y':2}"));

        String rev = sink.rev("a");
        sink.write("a", "{'drop':null,'o':{'x':1}}");
        assertThat(sink.rev("a")).isEqualTo(rev);
    }

    @Test
    void insertRefusesAnotherBodyAndTakesItsOwnAgain() {
        start("write.mode[orders]=insert");
        sink.write("a", "{'n':1}", "a", "{'n':2}", "a", "{'n':1}");

        assertThat(sink.documents()).isEqualTo(Map.of("a", "{'n':1}"));
        assertThat(sink.reported).containsOnlyKeys(1L);
        assertThat(sink.reasons()).singleElement().asString().contains("\"a\"", "write.mode is insert");
    }

    @Test
    void valuesMayBeBytesMapsAndStructsWithUnions() {
        Schema union = SchemaBuilder.struct()
                .name("io.confluent.connect.avro.Union")
                .field("int", Schema.OPTIONAL_INT32_SCHEMA)
                .field("string", Schema.OPTIONAL_STRING_SCHEMA)
                .build();
        Schema schema = SchemaBuilder.struct()
                .field("price", Decimal.schema(2))
                .field("long", Schema.INT64_SCHEMA)
                .field("either", union)
                .build();
        start();
        sink.write(
                "bytes".getBytes(UTF_8),
                json("{'n':'ü'}").getBytes(UTF_8),
                7,
                Map.of("n", List.of(0.1f, Long.MAX_VALUE)),
                Map.of("id", "struct"),
                new Struct(schema)
                        .put("price", new BigDecimal("19.99"))
                        .put("long", 9007199254740993L)
                        .put("either", new Struct(union).put("string", "x")));

        assertThat(sink.documents())
                .isEqualTo(Map.of(
                        "bytes",
                        "{'n':'ü'}",
                        "7",
                        "{'n':[0.1,9223372036854775807]}",
                        "struct",
                        "{'price':19.99,'long':9007199254740993,'either':'x'}"));
    }

    @Test
    void everyDoubleIsStoredAndThenFoundUnchanged() {
        Random random = new Random(19);
        String numbers = Stream.generate(() -> Double.longBitsToDouble(random.nextLong()))
                .filter(number -> Double.isFinite(number) && Math.abs(number) >= Double.MIN_NORMAL)
                .limit(500)
                .map(number -> number + ","
                        + new BigDecimal(number)
                                .round(new MathContext(17))
                                .toString()
                                .replaceFirst("^-?\\d+$", "$0.0"))
                .collect(Collectors.joining(
                        ",", "{'n':[", ",5.684341886080802e-14,0.10000000000000001,0e999," + "9".repeat(308) + "]}"));
        start();
        sink.write("a", numbers);
        sink.write("a", numbers);
        assertThat(sink.reasons()).isEmpty();
        sink.write("a", sink.get("a").toString());

        assertThat(sink.reasons()).isEmpty();
        assertThat(sink.rev("a")).startsWith("1-");
    }

    @Test
    void roundingIsAllowedOnRequest() {
        start("document.round.numbers=true");
        sink.write("a", "{'n':0.1234567890123456789012345}");
        sink.write("a", "{'n':0.1234567890123456789012345}");
        assertThat(sink.documents()).isEqualTo(Map.of("a", "{'n':0.12345678901234568}"));
        assertThat(sink.rev("a")).startsWith("1-");
    }

    @Test
    void aDeepDocumentIsComparedAndMerged() {
        String deep = "{'a':".repeat(20_000) + "1" + "}".repeat(20_000);
        start("write.mode=merge");
        sink.write("a", deep);
        sink.write("a", deep);
        assertThat(sink.reasons()).isEmpty();
        assertThat(DrivenSink.metric("unchanged-records-total")).isEqualTo(1);
    }

    @Test
    void eachBadRecordIsReportedWithItsReasonAndItsNeighboursAreStored() {
        db.put(json("""
                {'_id':'_design/rules','validate_doc_update':'function(doc) {
                  if (doc.no) throw({forbidden: `not this one`});
                  if (doc.text) throw(`a plain text`);
                  if (doc.crash) doc.x.y; }'}""").replace("\n", "").replace("`", "\\\""));
        Map<String, List<String>> bad = new LinkedHashMap<>();
        bad.put("no", List.of("{'no':true}", "not this one"));
        bad.put("text", List.of("{'text':true}", "a plain text"));
        bad.put("crash", List.of("{'crash':true}", "CouchDB says"));
        bad.put("reserved", List.of("{'_mine':1}", "_mine"));
        bad.put("large", List.of("{'t':'" + "x".repeat(8_000_001) + "'}", "too large"));
        bad.put("surrogate", List.of("{'t':'\\ud800'}", "400"));
        bad.put("digits", List.of("{'o':[0.1234567890123456789012345]}", "/o/0"));
        bad.put("tiny", List.of("{'n':1e-400}", "document.round.numbers"));
        bad.put("tiniest", List.of("{'n':5e-324}", "document.round.numbers"));
        bad.put("huge", List.of("{'n':" + "9".repeat(2000) + "}", "too large for CouchDB"));
        bad.put("array", List.of("[1]", "not a JSON object"));
        bad.put("_design/mine", List.of("{}", "write.design.docs"));
        bad.put("_local/mine", List.of("{}", "underscore"));
        bad.put("base64", List.of("{'_attachments':{'f':{'data':'?'}}}", "400"));
        List<Object> records = new ArrayList<>();
        bad.forEach((id, record) -> records.addAll(List.of(id, record.get(0), "after " + id, "{}")));
        start();
        sink.write(records.toArray());

        assertThat(sink.reasons())
                .zipSatisfy(
                        bad.values(),
                        (reason, record) ->
                                assertThat(reason).contains(record.get(1)).hasSizeLessThan(500));
        assertThat(sink.documents().keySet()).hasSize(bad.size()).allMatch(id -> id.startsWith("after "));
        assertThat(DrivenSink.metric("failed-records-total")).isEqualTo(bad.size());

        sink.write("a", "{'n':1}", "a", "{'n':2}", "a", "{'no':true}");
        assertThat(sink.documents()).as("the last record that is not refused").containsEntry("a", "{'n':2}");
    }

    @Test
    void withoutAReporterARefusedDocumentFailsTheTaskWithItsId() {
        Map<String, String> settings = new HashMap<>(DrivenSink.settings(couch, db.name()));
        settings.remove("errors.tolerance");
        try (SinkTaskDriver strict = new SinkTaskDriver(new CouchDbSinkTask(), settings)) {
            assertThatThrownBy(() -> strict.write("order-7", json("{'_mine':1}")))
                    .hasMessageContainingAll("order-7", "_mine");
            assertThat(strict.committed()).isZero();
        }
    }

    @Test
    void designDocumentsAreWrittenIfAllowed() {
        start("write.design.docs=true");
        String design = "{'_attachments':{'a/b.txt':{'content_type':'text/plain','data':'aGk='}}}";
        sink.write("_design/a/b", design);
        sink.write("_design/a/b", design, "_design/broken", "{'views':{'v':{'map':'nonsense('}}}");
        assertThat(sink.rev("_design/a%2Fb")).startsWith("1-");
        assertThat(sink.reasons()).singleElement().asString().contains("_design/broken", "compilation_error");
    }

    @Test
    void recordsWithoutKeysCanBeNamedByTheirPlace() {
        start("document.id=${topic}-${partition}-${offset}");
        sink.write(null, "{}", null, "{}");
        assertThat(sink.documents()).containsOnlyKeys("orders-0-0", "orders-0-1");
    }

    private void start(String... settings) {
        sink = new DrivenSink(couch, db, settings);
    }
}
