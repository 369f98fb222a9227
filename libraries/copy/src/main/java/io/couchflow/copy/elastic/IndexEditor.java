// SPDX-License-Identifier: Apache-2.0
package io.couchflow.copy.elastic;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.LinkedHashMultimap;
import com.google.common.collect.Multimap;
import io.couchflow.copy.TableEditor;
import io.couchflow.errors.TargetException;
import io.couchflow.http.HttpReply;
import io.couchflow.json.Json;
import io.couchflow.json.JsonTree;
import io.couchflow.tables.catalog.CatalogEntry.ColumnChange;
import io.couchflow.tables.catalog.Table;
import io.couchflow.tables.flatten.SearchMapping;
import java.io.ByteArrayOutputStream;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;

/**
 * Changes the fields of a stock sink's indices. A field's type is fixed for the life of its index, so the documents
 * are copied to a new one, which takes the old one's place in a single step: the table's name becomes its alias.
 *
 * @param indexOf gives a table's index
 */
record IndexEditor(SearchClient client, Function<Table, String> indexOf) implements TableEditor {
    /** The settings that describe one index, and that no new one may be given. */
    private static final String OWN_SETTINGS =
            "index\\.(uuid|creation_date|provided_name|version\\..*|history\\.uuid|resize\\..*|routing\\.allocation\\.initial_recovery\\..*)";

    private static final String HIDDEN = "index.hidden";
    private static final int REQUEST_BYTES = 1 << 20;

    @Override
    public Multimap<ColumnChange, String> obstacles(Table table, List<ColumnChange> changes) {
        return LinkedHashMultimap.create();
    }

    @Override
    public void apply(Table table) {
        String name = indexOf.apply(table);
        String next = name + "--" + table.changeCount();
        HttpReply reply = client.send("GET", "flat_settings=true", null, name);
        if (SearchError.of(reply).isMissingIndex()) {
            return;
        }
        JsonTree found = client.accepted(reply);
        if (found.texts().size() != 1) {
            throw client.failure(TargetException.Reason.TARGET, Json.quote(name) + " is an alias of several indices");
        }
        String old = found.texts().keySet().iterator().next();
        if (old.equals(next)) {
            return;
        }
        create(next, found.path(old), table.pendingChanges());
        copy(old, next, table.pendingChanges());
        client.accepted(client.send("POST", null, new byte[0], next, "_refresh"));
        client.accepted(client.send(
                "PUT", null, Map.of(HIDDEN, found.text(old, "settings", HIDDEN).equals("true")), next, "_settings"));
        Map<String, Object> aliases = members(found.path(old, "aliases"));
        aliases.putIfAbsent(name, Map.of());
        List<Object> actions = new ArrayList<>(List.of(Map.of("remove_index", Map.of("index", old))));
        aliases.forEach((alias, definition) -> {
            Map<String, Object> add = members(new JsonTree(definition));
            add.putAll(Map.of("index", next, "alias", alias));
            actions.add(Map.of("add", add));
        });
        client.accepted(client.send("POST", null, Map.of("actions", actions), "_aliases"));
    }

    /** It is hidden while it fills, or a search of {@code couch_*} would find each document twice. */
    private void create(String index, JsonTree model, List<ColumnChange> changes) {
        Map<String, Object> settings = members(model.path("settings"));
        settings.keySet().removeIf(setting -> setting.matches(OWN_SETTINGS));
        settings.put(HIDDEN, true);
        Map<String, Object> fields = changed(model.path("mappings", "properties"), changes);
        changes.stream()
                .filter(ColumnChange::retypes)
                .forEach(change -> fields.put(requireNonNull(change.newName()), SearchMapping.field(change.newKind())));
        Map<String, Object> mappings = members(model.path("mappings"));
        mappings.put("properties", fields);
        // A killed run may have left it half full.
        client.accepted(client.send("DELETE", "ignore_unavailable=true", null, index));
        client.accepted(client.send("PUT", null, Map.of("settings", settings, "mappings", mappings), index));
    }

    /** Each document keeps its version, by which the sink tells a repeated record from a newer one. */
    private void copy(String from, String to, List<ColumnChange> changes) {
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
                for (Object line : List.of(action, changed(hit.path("_source"), changes))) {
                    lines.writeBytes(new JsonTree(line).toJson());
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

    /** A document's values, or a mapping's fields, with the renamed ones under their new names and without the others that change. */
    private static Map<String, Object> changed(JsonTree byColumn, List<ColumnChange> changes) {
        Map<String, Object> members = members(byColumn);
        for (ColumnChange change : changes) {
            Object value = members.remove(change.column());
            if (value != null && change.newName() != null && !change.retypes()) {
                members.put(change.newName(), value);
            }
        }
        return members;
    }

    private static Map<String, Object> members(JsonTree object) {
        Map<String, Object> members = new LinkedHashMap<>();
        if (object.value() instanceof Map<?, ?> map) {
            map.forEach((key, value) -> members.put(String.valueOf(key), value));
        }
        return members;
    }

    @Override
    public boolean isEmpty(Table table) {
        IndexQueries queries = new IndexQueries(client, indexOf.apply(table));
        return queries.refresh() && queries.count(List.of(IndexQueries.ALL)).get(0) == 0;
    }

    /** Replaced documents stay in their segments until those are merged. The reply is ignored: a service may not allow it. */
    @Override
    public void erase(List<Table> tables) {
        tables.forEach(table -> client.send(
                "POST",
                "only_expunge_deletes=true&wait_for_completion=false",
                new byte[0],
                indexOf.apply(table),
                "_forcemerge"));
    }

    @Override
    public void close() {
        client.close();
    }
}
