// SPDX-License-Identifier: Apache-2.0
package io.couchflow.feed.connect;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.io.BaseEncoding;
import io.couchflow.feed.reconcile.UnreadableCopyException;
import io.couchflow.json.JsonTree;
import io.couchflow.tables.catalog.Column;
import java.io.UncheckedIOException;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Reads a key or a header as the converter wrote it: as plain text, or as JSON with or without a schema.
 *
 * @param mayBeJson false if the converter is known to write plain text
 * @param base64 whether the text went in as bytes, which JSON holds in Base64
 */
record StoredText(boolean mayBeJson, boolean base64) {
    private static final String PAYLOAD = "payload";

    String read(byte[] stored) {
        JsonTree json = json(stored);
        if (json == null) {
            return new String(stored, UTF_8);
        }
        JsonTree value = json.path(PAYLOAD).value() == null ? json : json.path(PAYLOAD);
        String text = value.isObject() ? value.text(Column.ID) : value.text();
        if (text.isEmpty()) {
            return new String(stored, UTF_8);
        }
        return base64 && BaseEncoding.base64().canDecode(text)
                ? new String(BaseEncoding.base64().decode(text), UTF_8)
                : text;
    }

    /** Another text in the very form of a stored one. A JDBC sink mistakes rows after a key whose schema differs. */
    byte[] writeLike(byte[] stored, String text) {
        JsonTree json = json(stored);
        byte[] plain = text.getBytes(UTF_8);
        return json == null
                ? plain
                : new JsonTree(replaced(json, base64 ? BaseEncoding.base64().encode(plain) : text)).toJson();
    }

    private static Object replaced(JsonTree json, String text) {
        if (!(json.value() instanceof Map<?, ?> members)) {
            return text;
        }
        Map<Object, Object> copy = new LinkedHashMap<>(members);
        String holder = members.containsKey(PAYLOAD) ? PAYLOAD : Column.ID;
        copy.put(holder, replaced(json.path(holder), text));
        return copy;
    }

    private @Nullable JsonTree json(byte[] stored) {
        if (!mayBeJson || stored.length == 0) {
            return null;
        }
        // A schema registry's formats begin with a small number.
        if (stored[0] >= 0 && stored[0] < '\t') {
            throw new UnreadableCopyException(
                    "The keys or headers in its topics are neither text nor JSON. Give"
                            + " the connector a StringConverter or JsonConverter as key.converter and header.converter, and a new topic.prefix.");
        }
        try {
            return stored[0] == '{' || stored[0] == '"' ? JsonTree.parse(stored) : null;
        } catch (UncheckedIOException plainText) {
            return null;
        }
    }
}
