// SPDX-License-Identifier: Apache-2.0
package io.couchflow.couchdb.sink;

import static io.couchflow.couchdb.sink.DrivenSink.json;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Lists;
import com.google.common.collect.Ordering;
import io.couchflow.couchdb.connection.QuorumProbes;
import io.couchflow.json.JsonTree;
import io.couchflow.testkit.CouchDbCluster;
import io.couchflow.testkit.Database;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Three nodes that hold different revisions, and do not sync until the sink has finished. */
class LaggingReplicasIT {
    private static final CouchDbCluster CLUSTER = CouchDbCluster.shared();
    private static final String FIRST = "'_revisions':{'start':1,'ids':['a']},'n':1";
    private static final String SECOND = "'_revisions':{'start':2,'ids':['b','a']},'n':2";
    private static final String DELETED = "'_revisions':{'start':3,'ids':['c','b','a']},'_deleted':true";
    private static final String RIVAL = "'_revisions':{'start':4,'ids':['z','y','x','a']},'n':9";
    private static final String ATTACHED = "'_revisions':{'start':1,'ids':['f']},'_attachments':{'f':{'data':'aGk='}}";

    private final Database db = CLUSTER.createDatabase();

    @AutoClose
    private final DrivenSink sink = new DrivenSink(CLUSTER, db);

    /** Each node has nothing or one of four revisions, in every combination, for a write and for a delete. */
    @ParameterizedTest(name = "with a validation function: {0}")
    @ValueSource(booleans = {false, true})
    void whateverEachReplicaHoldsTheLastRecordWins(boolean validated) {
        if (validated) {
            // Each replica then insists on having the parent as a leaf.
            db.put(json("{'_id':'_design/rules','validate_doc_update':'function() {}'}"));
        }
        List<String> states = List.of("", FIRST, SECOND, DELETED, RIVAL);
        CLUSTER.holdLag();
        List<Object> records = new ArrayList<>();
        Map<String, String> expected = new TreeMap<>();
        List<List<String>> held = List.of(new ArrayList<>(), new ArrayList<>(), new ArrayList<>());
        for (List<String> replicas : Lists.cartesianProduct(states, states, states)) {
            // The nodes are alike, so one order of each combination will do.
            if (!Ordering.explicit(states).isOrdered(replicas)) {
                continue;
            }
            for (String value : Arrays.asList("{'n':2}", null)) {
                String id = replicas.stream().map(states::indexOf).toList() + (value == null ? " deleted" : "");
                for (int node = 0; node < 3; node++) {
                    if (!replicas.get(node).isEmpty()) {
                        held.get((node + records.size() / 2) % 3).add(revision(id, replicas.get(node)));
                    }
                }
                records.addAll(Arrays.asList(id, value));
                expected.compute(id, (same, none) -> value);
            }
        }
        IntStream.range(0, 3)
                .forEach(node ->
                        CLUSTER.node(node).replica(db).deliver(held.get(node).toArray(String[]::new)));
        sink.write(records.toArray());
        converge();

        assertThat(sink.reasons()).isEmpty();
        assertThat(sink.documents()).isEqualTo(expected);
        assertThat(sink.get("_all_docs?include_docs=true&conflicts=true").findParents("_conflicts"))
                .as("only the rival's branch makes a conflict")
                .allMatch(document -> document.path("_id").asText().contains("4"));
    }

    @Test
    void attachmentsThatOneReplicaHasSurviveAReplace() {
        CLUSTER.holdLag();
        CLUSTER.node(1).replica(db).deliver(revision("a", ATTACHED));
        sink.write("a", "{'n':1}", "b", "{}");
        converge();

        assertThat(sink.reasons()).isEmpty();
        assertThat(sink.attachments("a")).isEqualTo(Map.of("f", "aGk="));
        assertThat(sink.get("a").path("n").asInt()).isEqualTo(1);
    }

    @Test
    void aLaggingReplicaAloneIsNotBelieved() {
        sink.write("warm", "{}");
        CLUSTER.holdLag();
        CLUSTER.nodes().forEach(node -> node.replica(db).deliver(revision("reverted", FIRST)));
        for (int node = 0; node < 2; node++) {
            CLUSTER.node(node).replica(db).deliver(revision("deleted", FIRST), revision("reverted", SECOND));
        }
        CLUSTER.answeringAlone(2, () -> {
            sink.put("deleted", null, "reverted", "{'n':1}");
            sink.pollUntil(() -> DrivenSink.metric("write-retries-total") > 1);
            assertThat(sink.committed()).isEqualTo(1);
        });
        sink.write();
        converge();

        assertThat(sink.documents()).isEqualTo(Map.of("warm", "{}", "reverted", "{'n':1}"));
        assertThat(sink.get("_local_docs").findValuesAsText("id")).noneMatch(id -> id.contains("couchflow"));
    }

    @ParameterizedTest(name = "partitioned: {0}")
    @ValueSource(booleans = {false, true})
    void aProbeGoesToEachShardOfTheDocuments(boolean partitioned) {
        Database sharded = CLUSTER.database(db.name() + "-sharded");
        CLUSTER.request("PUT", sharded.path() + "?q=5&partitioned=" + partitioned, null);
        try (DrivenSink other = new DrivenSink(CLUSTER, sharded)) {
            other.write("a:x", "{}");
            assertThat(other.documents()).containsOnlyKeys("a:x");
        }
        Function<String, String> range =
                id -> CLUSTER.request("GET", sharded.path() + "/_shards/" + id.replace("/", "%2F"), null)
                        .path("range")
                        .asText();
        QuorumProbes probes = new QuorumProbes(JsonTree.parse(
                CLUSTER.request("GET", sharded.path(), null).toString().getBytes(UTF_8)));
        for (String id : List.of("a:x", "b:x", "c:x", "d:x", "e:x", "f:x")) {
            assertThat(JsonTree.parse(probes.covering(List.of(id))).path("docs").elements())
                    .extracting(probe -> range.apply(probe.text("_id")))
                    .containsExactly(range.apply(id));
        }
    }

    private void converge() {
        CLUSTER.endLag();
        CLUSTER.awaitConvergence(db);
    }

    private static String revision(String id, String fields) {
        return json("{'_id':'" + id + "'," + fields + "}");
    }
}
