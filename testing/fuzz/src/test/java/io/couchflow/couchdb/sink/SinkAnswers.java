// SPDX-License-Identifier: Apache-2.0
package io.couchflow.couchdb.sink;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.couchflow.errors.ServerException;
import io.couchflow.fuzz.Reference;
import io.couchflow.http.HttpReply;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/** The sink's part of {@code BulkGetFuzzTest}. */
public final class SinkAnswers {
    private SinkAnswers() {}

    public static void assertLeaves(HttpReply reply, JsonNode answer) {
        JsonNode results = answer.path("results");
        List<String> ids =
                IntStream.range(0, results.size()).mapToObj(i -> "id" + i).toList();
        boolean sound = results.isArray() && results.valueStream().allMatch(SinkAnswers::isSound);
        Map<String, Leaves> found;
        try {
            found = BulkAnswers.leaves(reply, ids);
        } catch (ServerException | TargetDatabase.RequestRefused refused) {
            assertThat(sound).as("a sound answer was refused").isFalse();
            return;
        }
        assertThat(answer.isObject()).isTrue();
        for (int i = 0; sound && i < ids.size(); i++) {
            List<JsonNode> stored = results.get(i)
                    .get("docs")
                    .valueStream()
                    .filter(outcome -> outcome.has("ok"))
                    .map(outcome -> outcome.get("ok"))
                    .toList();
            List<JsonNode> live = stored.stream()
                    .filter(leaf -> !leaf.path("_deleted").booleanValue())
                    .toList();
            Leaves leaves = found.get(ids.get(i));
            assertThat(leaves.live())
                    .map(leaf -> Reference.tree(leaf.document().bytes()))
                    .containsExactlyInAnyOrderElementsOf(live);
            assertThat(leaves.hasTombstone()).isEqualTo(live.size() < stored.size());
        }
    }

    private static boolean isSound(JsonNode result) {
        return result.path("docs").isArray()
                && result.get("docs")
                        .valueStream()
                        .allMatch(outcome -> outcome.size() == 1
                                && (outcome.at("/error/error").asText().equals("not_found")
                                        || outcome.at("/ok/_rev").asText().matches("\\d{1,9}-\\w+")));
    }
}
