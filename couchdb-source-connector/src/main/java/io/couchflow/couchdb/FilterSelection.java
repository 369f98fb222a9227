// SPDX-License-Identifier: Apache-2.0
package io.couchflow.couchdb;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.google.common.base.Splitter;
import com.google.common.collect.Lists;
import io.couchflow.couchdb.ChangesRequests.Detail;
import io.couchflow.couchdb.mango.JsonValues;
import io.couchflow.couchdb.mango.Selector;
import io.couchflow.errors.ServerException;
import io.couchflow.feed.changes.ChangeRow;
import io.couchflow.json.Json;
import io.couchflow.json.JsonFields;
import io.couchflow.json.JsonText;
import io.couchflow.json.JsonTree;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * Selects by a selector, a list of ids or both.
 *
 * @param ids empty for any id
 * @param sendsConflicts whether the user wants {@code _conflicts}, which a selector sees in any case
 */
record FilterSelection(String fingerprint, Selector selector, Set<String> ids, boolean sendsConflicts)
        implements Selection {
    static Selection of(RemoteDatabase database, CouchDbSettings settings, String selector) {
        Set<String> ids = parseIds(settings.text(CouchDbSettings.IDS));
        if (selector.isEmpty() && ids.isEmpty()) {
            return Selection.ALL;
        }
        Selector parsed = Selector.parse(selector.isEmpty() ? "{}" : selector);
        for (String field : new StoredCredentials(database.name(), settings).fieldsLeftOut()) {
            if (parsed.reads(field)) {
                throw ServerException.fatal("The selector reads " + field + ", which is left out of the documents of "
                        + database + ". Set " + CouchDbSettings.CREDENTIALS + "=true to keep it.");
            }
        }
        return new FilterSelection(fingerprint(selector, ids), parsed, ids, settings.flag(CouchDbSettings.CONFLICTS));
    }

    /** Stored positions hold a hash of this text, so another spelling would have every database read again. */
    private static String fingerprint(String selector, Set<String> ids) {
        if (selector.isEmpty()) {
            return new String(JsonFields.list("doc_ids", ids), UTF_8);
        }
        String both = ids.isEmpty()
                ? Json.compact(selector)
                : "{\"$and\":[" + Json.compact(selector) + ",{\"_id\":" + new String(JsonFields.list("$in", ids), UTF_8)
                        + "}]}";
        return "{\"selector\":" + both + "}";
    }

    @Override
    public Set<Detail> details() {
        return selector.reads(CONFLICTS) ? Set.of(Detail.LEAVES, Detail.CONFLICTS) : Set.of(Detail.LEAVES);
    }

    @Override
    public byte @Nullable [] valueOf(ChangeRow row) {
        byte[] document = requireNonNull(row.change().json());
        if ((!ids.isEmpty() && !ids.contains(row.id())) || !matches(row.id(), document)) {
            return null;
        }
        return sendsConflicts || row.losers().isEmpty()
                ? document
                : JsonText.of(document).without(Set.of(CONFLICTS));
    }

    private boolean matches(String id, byte[] document) {
        try {
            return selector.matches(document);
        } catch (Selector.NoVerdict e) {
            throw ServerException.fatal("The selector cannot be evaluated on " + Json.quote(id) + ": " + e.getMessage()
                    + ". Rewrite it without a repetition inside a repetition.");
        }
    }

    static void checkSelector(String text) {
        if (new JsonTree(JsonValues.parse(text)).path("selector").isObject()) {
            throw new IllegalArgumentException("Give the selector itself, without {\"selector\": ...} around it."
                    + " For a field of that name, write {\"$and\": [{\"selector\": ...}]}.");
        }
        Selector unused = Selector.parse(text);
    }

    static Set<String> parseIds(String text) {
        if (!text.startsWith("[")) {
            return new TreeSet<>(
                    Splitter.on(',').trimResults().omitEmptyStrings().splitToList(text));
        }
        List<JsonTree> ids = new JsonTree(JsonValues.parse(text)).elements();
        if (ids.isEmpty() || !ids.stream().allMatch(id -> id.value() instanceof String)) {
            throw new IllegalArgumentException("An array of ids holds one or more strings.");
        }
        return new TreeSet<>(Lists.transform(ids, JsonTree::text));
    }
}
