// SPDX-License-Identifier: Apache-2.0
package io.couchflow.fuzz;

import static org.assertj.core.api.Assertions.assertThat;

import com.code_intelligence.jazzer.junit.FuzzTest;
import com.fasterxml.jackson.databind.JsonNode;
import io.couchflow.errors.ServerException;
import io.couchflow.feed.changes.ChangeRow;
import io.couchflow.feed.changes.ChangeRows;
import io.couchflow.http.HttpReply;
import okhttp3.Headers;
import okhttp3.HttpUrl;

/** A page of {@code _changes} is read as the reference reads it, or refused whole. */
class ChangesFuzzTest {
    private static final HttpUrl URL = HttpUrl.get("http://127.0.0.1/db/_changes");

    @FuzzTest(maxDuration = "60s")
    void page(byte[] body) {
        JsonNode expected = Reference.tree(body);
        ChangeRows page;
        try {
            page = ChangeRows.parse(new HttpReply(URL, 200, Headers.of(), body));
        } catch (ServerException refused) {
            assertThat(isSound(expected) && !Reference.repeatsAKey(body))
                    .as("a sound page was refused")
                    .isFalse();
            return;
        }
        // Documents are not decoded here, and a server repeats none of its own keys.
        if (!Reference.isUtf8(body) || Reference.repeatsAKey(body)) {
            return;
        }
        assertThat(page.lastSeq).isNotEmpty();
        assertSame(page.lastSeq, expected.path("last_seq"));
        assertThat(page.rows).hasSize(expected.path("results").size());
        for (int i = 0; i < page.rows.size(); i++) {
            ChangeRow row = page.rows.get(i);
            JsonNode result = expected.path("results").get(i);
            assertSame(row.id(), result.path("id"));
            if (result.path("deleted").isBoolean() || !result.has("deleted")) {
                assertThat(row.deleted()).isEqualTo(result.path("deleted").booleanValue());
            }
            if (result.at("/changes/0/rev").isTextual()) {
                assertSame(row.change().rev(), result.at("/changes/0/rev"));
            }
            byte[] json = row.change().json();
            assertThat(json == null ? null : Reference.tree(json))
                    .isEqualTo(result.path("doc").isObject() ? result.get("doc") : null);
        }
    }

    private static void assertSame(String text, JsonNode scalar) {
        assertThat(scalar.isValueNode()).isTrue();
        if (scalar.isTextual()) {
            assertThat(text).isEqualTo(scalar.textValue());
        } else {
            assertThat(Reference.tree(text)).isEqualTo(scalar);
        }
    }

    private static boolean isSound(JsonNode page) {
        return page.path("results").isArray()
                && isText(page.path("last_seq"))
                && page.path("pending").isInt()
                && page.get("results")
                        .valueStream()
                        .allMatch(row -> isText(row.path("id"))
                                && row.path("changes").isArray()
                                && row.get("changes").valueStream().allMatch(JsonNode::isObject));
    }

    private static boolean isText(JsonNode value) {
        return value.isTextual() && !value.textValue().isEmpty();
    }
}
