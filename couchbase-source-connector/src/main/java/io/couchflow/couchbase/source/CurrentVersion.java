// SPDX-License-Identifier: Apache-2.0
package io.couchflow.couchbase.source;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.primitives.Bytes;
import io.couchflow.feed.Change;
import io.couchflow.json.JsonText;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;

/** The {@code _cv} that Sync Gateway 4 adds to a body: a second name for the revision, and no field of the user's. */
final class CurrentVersion {
    private static final String HEADER = "couchflow.sync.cv";
    private static final String FIELD = "_cv";
    private static final byte[] QUOTED_FIELD = ('"' + FIELD + '"').getBytes(UTF_8);
    /** A clock in hex, and its source. Older gateways let users have a {@code _cv} of their own, which stays. */
    private static final Pattern VERSION = Pattern.compile("(\\p{XDigit}{1,16}@[A-Za-z0-9+/=]+)?");

    private CurrentVersion() {}

    static Change moveToHeader(Change change) {
        byte[] json = change.json();
        JsonText body = json == null || Bytes.indexOf(json, QUOTED_FIELD) < 0 ? null : JsonText.parse(json);
        JsonText field = body == null ? null : body.member(FIELD);
        String version = field == null || !field.isString() ? null : field.scalar();
        if (body == null || version == null || !VERSION.matcher(version).matches()) {
            return change;
        }
        Map<String, String> headers = new HashMap<>(change.headers());
        headers.put(HEADER, version);
        return new Change(
                change.id(), change.rev(), body.without(Set.of(FIELD)), change.seq(), headers, change.isNew());
    }
}
