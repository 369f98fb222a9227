// SPDX-License-Identifier: Apache-2.0
package io.couchflow.copy.elastic;

import io.couchflow.errors.TargetException;
import io.couchflow.http.HttpReply;
import io.couchflow.json.Json;
import io.couchflow.json.JsonTree;
import java.io.ByteArrayOutputStream;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.UnaryOperator;

/**
 * Gives an index another mapping. A field's type is fixed for the life of its index, so the documents are copied to a
 * new one, which takes the old one's place in a single step: the name becomes its alias.
 *
 * @param name an index, or the alias that an earlier copy made of its name
 */
record IndexCopy(SearchClient client, String name) {
    /** What follows the name in that of a copy. No table's name has it. */
    static final String SUFFIX = "--";
    /** The settings that describe one index, and that no new one may be given. */
    private static final String OWN_SETTINGS =
            "index\\.(uuid|creation_date|provided_name|version\\..*|history\\.uuid|resize\\..*|routing\\.allocation\\.initial_recovery\\..*)";

    private static final String HIDDEN = "index.hidden";
    private static final int REQUEST_BYTES = 1 << 20;

    /** The index that has the name now, with its {@code aliases}, {@code mappings} and {@code settings}. */
    record Found(String index, JsonTree definition) {
        JsonTree fields() {
            return definition.path("mappings", "properties");
        }
    }

    Optional<Found> find() {
        HttpReply reply = client.send("GET", "flat_settings=true", null, name);
        if (SearchError.of(reply).isMissingIndex()) {
            return Optional.empty();
        }
        JsonTree found = client.accepted(reply);
        if (found.texts().size() != 1) {
            throw client.failure(TargetException.Reason.TARGET, Json.quote(name) + " is an alias of several indices");
        }
        return found.texts().keySet().stream().findFirst().map(index -> new Found(index, found.path(index)));
    }

    /** Does nothing if the copy with this tag has taken the name already. Nothing may write meanwhile. */
    void replace(Found old, String tag, Map<String, Object> fields, UnaryOperator<JsonTree> document) {
        String next = name + SUFFIX + tag;
        if (old.index().equals(next)) {
            return;
        }
        create(next, old.definition(), fields);
        copy(old.index(), next, document);
        client.accepted(client.send("POST", null, new byte[0], next, "_refresh"));
        client.accepted(client.send(
                "PUT",
                null,
                Map.of(HIDDEN, old.definition().text("settings", HIDDEN).equals("true")),
                next,
                "_settings"));
        Map<String, Object> aliases = members(old.definition().path("aliases"));
        aliases.putIfAbsent(name, Map.of());
        List<Object> actions = new ArrayList<>(List.of(Map.of("remove_index", Map.of("index", old.index()))));
        aliases.forEach((alias, definition) -> {
            Map<String, Object> add = members(new JsonTree(definition));
            add.putAll(Map.of("index", next, "alias", alias));
            actions.add(Map.of("add", add));
        });
        client.accepted(client.send("POST", null, Map.of("actions", actions), "_aliases"));
    }

    /** It is hidden while it fills, or a search of {@code couch_*} would find each document twice. */
    private void create(String index, JsonTree model, Map<String, Object> fields) {
        Map<String, Object> settings = members(model.path("settings"));
        settings.keySet().removeIf(setting -> setting.matches(OWN_SETTINGS));
        settings.put(HIDDEN, true);
        Map<String, Object> mappings = members(model.path("mappings"));
        mappings.put("properties", fields);
        // A killed run may have left it half full.
        client.accepted(client.send("DELETE", "ignore_unavailable=true", null, index));
        client.accepted(client.send("PUT", null, Map.of("settings", settings, "mappings", mappings), index));
    }

    /** Each document keeps its version, by which the sink tells a repeated record from a newer one. */
    private void copy(String from, String to, UnaryOperator<JsonTree> document) {
        IndexQueries queries = new IndexQueries(client, from);
        ByteArrayOutputStream lines = new ByteArrayOutputStream();
        if (queries.refresh()) {
            queries.each(IndexQueries.ALL, IndexQueries.WHOLE, hit -> {
                Object action = Map.of(
                        "index",
                        Map.of(
                                "_id",
                                hit.text("_id"),
                                "version",
                                Long.valueOf(hit.text("_version")),
                                "version_type",
                                "external_gte"));
                for (JsonTree line : List.of(new JsonTree(action), document.apply(hit.path("_source")))) {
                    lines.writeBytes(line.toJson());
                    lines.write('\n');
                }
                if (lines.size() >= REQUEST_BYTES) {
                    send(lines, to);
                }
            });
        }
        send(lines, to);
    }

    private void send(ByteArrayOutputStream lines, String index) {
        if (lines.size() > 0) {
            HttpReply reply = client.send(
                    "POST", "filter_path=items.*.status,items.*.error", lines.toByteArray(), index, "_bulk");
            client.read(reply, BulkWriter::results).stream()
                    .flatMap(Optional::stream)
                    .findFirst()
                    .ifPresent(error -> {
                        throw client.failure(error.withoutContent());
                    });
            lines.reset();
        }
    }

    static Map<String, Object> members(JsonTree object) {
        Map<String, Object> members = new LinkedHashMap<>();
        if (object.value() instanceof Map<?, ?> map) {
            map.forEach((key, value) -> members.put(String.valueOf(key), value));
        }
        return members;
    }
}
