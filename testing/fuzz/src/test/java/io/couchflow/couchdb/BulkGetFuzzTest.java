// SPDX-License-Identifier: Apache-2.0
package io.couchflow.couchdb;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.code_intelligence.jazzer.junit.FuzzTest;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.collect.Maps;
import io.couchflow.couchdb.sink.SinkAnswers;
import io.couchflow.errors.ServerException;
import io.couchflow.fuzz.Reference;
import io.couchflow.http.HttpReply;
import io.couchflow.json.JsonText;
import java.util.Base64;
import java.util.HashMap;
import java.util.Map;
import okhttp3.Headers;
import okhttp3.HttpUrl;

/** An answer of {@code _bulk_get} is read as the reference reads it, or refused whole. Any seq has counters. */
class BulkGetFuzzTest {
    private static final HttpUrl URL = HttpUrl.get("http://127.0.0.1/db/_bulk_get");

    @FuzzTest(maxDuration = "60s")
    void answer(byte[] body) {
        seq(body);
        // A server sends UTF-8, and repeats none of its own keys.
        if (Reference.isUtf8(body) && !Reference.repeatsAKey(body)) {
            HttpReply reply = new HttpReply(URL, 200, Headers.of(), body);
            JsonNode expected = Reference.tree(body);
            bodies(reply, expected);
            SinkAnswers.assertLeaves(reply, expected);
            if (expected instanceof ObjectNode document) {
                byte[] changed = JsonText.of(body).with("_conflicts", "[1]".getBytes(UTF_8));
                document.putArray("_conflicts").add(1);
                assertThat(Reference.tree(changed)).isEqualTo(document);
            }
        }
    }

    private static void seq(byte[] term) {
        String seq = "1-" + Base64.getUrlEncoder().withoutPadding().encodeToString(term);
        assertThat(ShardCounters.ofShardWith(7, seq).orElse(0)).isNotNegative();
    }

    private static void bodies(HttpReply reply, JsonNode answer) {
        Map<String, JsonNode> expected = new HashMap<>();
        boolean sound = answer.path("results").isArray();
        boolean failed = false;
        for (JsonNode result : answer.path("results")) {
            sound &= result.path("id").isTextual() && result.path("docs").isArray();
            for (JsonNode outcome : result.path("docs")) {
                boolean missing = outcome.at("/error/error").asText().equals("not_found");
                failed |= outcome.has("error") && !missing;
                sound &= outcome.size() == 1 && (missing || outcome.path("ok").isObject());
                if (outcome.has("ok")) {
                    expected.put(result.path("id").asText(), outcome.get("ok"));
                }
            }
        }
        Map<String, byte[]> bodies;
        try {
            bodies = Revisions.bodiesIn(reply);
        } catch (ServerException refused) {
            assertThat(sound).as("a sound answer was refused").isFalse();
            return;
        }
        assertThat(answer.isObject() && !failed)
                .as("an error passed for a compacted revision")
                .isTrue();
        if (sound) {
            assertThat(Maps.transformValues(bodies, json -> Reference.tree(json)))
                    .isEqualTo(expected);
        }
    }
}
