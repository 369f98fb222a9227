// SPDX-License-Identifier: Apache-2.0
package io.couchflow.cli;

import static io.couchflow.cli.SearchCopy.SERVER;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.couchflow.testkit.AwkwardDocuments;
import io.couchflow.testkit.CouchDb;
import io.couchflow.testkit.Database;
import io.couchflow.testkit.FaultProxy;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What the documents look like in a real Elasticsearch. */
class ElasticDocumentsIT {
    private final SearchCopy copy = new SearchCopy();
    private final Database database = copy.database;

    @ParameterizedTest
    @ValueSource(strings = {"", "type"})
    void awkwardDocumentsEndExact(String split) {
        AwkwardDocuments.load(database);
        copy.once("--split", split).succeeded();
        copy.assertExact();

        AwkwardDocuments.edit(database);
        copy.once("--split", split).succeeded();
        copy.assertExact();
    }

    @Test
    void documentsStayNestedAndCanBeSearchedAsSoonAsTheCommandEnds() {
        database.put("{\"_id\":\"a\",\"price\":10,\"day\":\"2024-02-29\",\"card\":{\"number\":1,\"name\":\"Ann\"}}");
        copy.once("--set", "exclude=card.number").succeeded();
        database.put("{\"_id\":\"b\",\"price\":10.5,\"day\":\"n/a\"}");
        Run run = copy.once("--set", "exclude=card.number");

        assertThat(run.out()).contains("Try: curl '" + SERVER.url() + "/" + copy.index() + "/_search?pretty'");
        assertThat(found("price:10.5")).containsExactly("b");
        assertThat(found("card.name:ann")).containsExactly("a");
        assertThat(SERVER.documents(copy.index()).get("a").get("card")).hasToString("{\"name\":\"Ann\"}");
    }

    @Test
    void aDocumentThatTheMappingRefusesReplacesItsOldVersionAsText() {
        Map<String, String> misfits = Map.of(
                "drift",
                "\"n\":\"many\"",
                "scalar",
                "\"o\":1",
                "wide",
                IntStream.range(0, 4100).mapToObj(i -> "\"k" + i + "\":true").collect(joining(",")),
                "blank",
                "\"\":1",
                "deep",
                "\"d\":" + "{\"d\":".repeat(30) + "1" + "}".repeat(30),
                "abyss",
                "\"e\":" + "[".repeat(450) + "1" + "]".repeat(450),
                "dots",
                "\"" + "x.".repeat(20_000) + "x\":1");
        misfits.keySet().forEach(id -> database.put("{\"_id\":\"" + id + "\",\"n\":1,\"o\":{\"x\":1}}"));
        copy.once().succeeded();
        misfits.forEach((id, members) -> database.put("{\"_id\":\"" + id + "\",\"word\":\"needle\"," + members + "}"));
        database.put("{\"_id\":\"term\",\"t\":\"" + "€".repeat(8191) + "\",\"u\":\"" + "x".repeat(50_000) + "\"}");

        Run run = copy.once();
        run.succeeded();
        assertThat(run.err()).contains("does not fit its index's mapping", "7 documents were stored as text");
        copy.assertExact();
        assertThat(found("_exists_:_refusal")).hasSameElementsAs(misfits.keySet());
        assertThat(found("_json:needle")).hasSameElementsAs(misfits.keySet());
        assertThat(found("n:1")).isEmpty();

        database.put("{\"_id\":\"drift\",\"n\":2}");
        copy.once().succeeded();
        assertThat(found("n:2")).containsExactly("drift");
    }

    @Test
    void aTableWhoseNameNoIndexMayHaveGetsAnother() {
        SearchCopy own = new SearchCopy(CouchDb.shared().createDatabase("couchflow_state", 1));
        own.database.put("{\"_id\":\"a\"}");
        own.once().succeeded();
        assertThat(SERVER.documents("table-couchflow_state")).containsOnlyKeys("a");
    }

    @Test
    void aPageIsCutIntoRequestsOfAMebibyte() {
        database.put(IntStream.range(0, 5)
                .mapToObj(i -> "{\"_id\":\"d" + i + "\",\"text\":\"" + "word ".repeat(80_000) + "\"}")
                .toList());
        try (FaultProxy proxy = FaultProxy.start(SERVER.url())) {
            copy.onceThrough(proxy.url()).succeeded();
            assertThat(proxy.requests())
                    .filteredOn(request -> request.contains("/_bulk"))
                    .hasSizeGreaterThanOrEqualTo(3);
        }
        copy.assertExact();
    }

    private List<String> found(String query) {
        return SERVER.request("GET", "/" + copy.index() + "/_search?_source=false&q=" + query, null)
                .findValuesAsText("_id");
    }
}
