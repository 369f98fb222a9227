// SPDX-License-Identifier: Apache-2.0
package io.couchflow.fuzz;

import static org.assertj.core.api.Assertions.assertThat;

import com.code_intelligence.jazzer.junit.FuzzTest;
import com.fasterxml.jackson.databind.JsonNode;
import io.couchflow.errors.ServerException;
import io.couchflow.feed.changes.ChangeRow;
import io.couchflow.feed.changes.ChangeRows;
import io.couchflow.feed.changes.ChangesReader;
import io.couchflow.http.HttpReply;
import java.io.ByteArrayInputStream;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.List;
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
            page = readInPieces(body);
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

    /** The network gives a few bytes at a time, and the answer is cut at each row that has a seq. */
    private static ChangeRows readInPieces(byte[] body) {
        InputStream trickle = new ByteArrayInputStream(body) {
            @Override
            public synchronized int read(byte[] bytes, int offset, int length) {
                return super.read(bytes, offset, Math.min(length, 1 + body.length % 23));
            }
        };
        try (ChangesReader reader = new ChangesReader(new HttpReply(URL, 200, Headers.of(), new byte[0], trickle))) {
            List<ChangeRow> rows = new ArrayList<>();
            ChangeRows piece;
            do {
                piece = reader.read(1, 1, Integer.MAX_VALUE);
                rows.addAll(piece.rows);
                if (reader.hasMore()) {
                    assertThat(piece.lastSeq)
                            .isEqualTo(rows.get(rows.size() - 1).change().seq());
                }
            } while (reader.hasMore());
            return new ChangeRows(rows, piece.lastSeq, piece.pending);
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
