// SPDX-License-Identifier: Apache-2.0
package io.couchflow.copy.elastic;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.Iterables;
import com.google.common.collect.ListMultimap;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.couchflow.copy.OptionNames;
import io.couchflow.errors.TargetException;
import io.couchflow.http.HttpReply;
import io.couchflow.json.Json;
import io.couchflow.json.JsonTree;
import io.couchflow.tables.catalog.Identifiers;
import io.couchflow.tables.catalog.Table;
import io.couchflow.tables.flatten.SearchMapping;
import io.couchflow.tables.flatten.SystemColumns;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.regex.Pattern;

/**
 * Makes and drops the indices of a database, or those that several share, and touches none that Couchflow did not make.
 *
 * <p>All writes go to an alias, whose name holds the database, the index and the run. The alias marks the index as
 * Couchflow's, and disappears with it. It has a capital letter, which an index's name may not, so a write to a missing
 * alias fails rather than creating an index. Each run removes the previous run's alias, which fences off that run.
 */
final class Indices {
    /** A replica where there is a second node for it. With a fixed one, a single node's health is yellow. */
    static final Map<String, Object> REPLICA_IF_POSSIBLE = Map.of("index.auto_expand_replicas", "0-1");

    /** This run's aliases, by table. */
    private final Map<String, String> ready = new HashMap<>();

    /** The index behind each name, which differs once an {@link IndexCopy} has replaced it. */
    private final Map<String, String> actualNames = new HashMap<>();

    private final SearchClient client;
    private final String database;
    private final String prefix;
    private final Map<String, Object> systemFields;

    Indices(SearchClient client, String database, SystemColumns system) {
        this.systemFields = SearchMapping.systemFields(system);
        this.client = client;
        this.database = database;
        this.prefix = "couchflow_" + Identifiers.hash(database, 12) + "_";
    }

    static TargetException foreign(SearchClient client, String index) {
        return TargetException.refused(client.destination() + " has an index or alias " + Json.quote(index)
                + " that Couchflow did not make. Rename that, or choose another target.");
    }

    /** Refuses if one of the first tables, whose indices have been made, has none. */
    void require(List<Table> tables, int made) {
        require(tables, made, aliases());
    }

    private void require(List<Table> tables, int made, ListMultimap<String, String> aliases) {
        for (Table table : Iterables.limit(tables, made)) {
            if (!aliases.containsKey(indexOf(table))) {
                throw TargetException.refused("The index " + Json.quote(indexOf(table)) + " in " + client.destination()
                        + " has been dropped, or has lost Couchflow's alias. Load " + Json.quote(database)
                        + " anew with the " + OptionNames.RESET + ".");
            }
        }
    }

    /** Gives each table an index with an alias of this run's, and says whether there was anything to do. */
    @CanIgnoreReturnValue
    boolean prepare(List<Table> tables, CheckpointLease lease) {
        if (ready.size() == tables.size()) {
            return false;
        }
        ListMultimap<String, String> aliases = aliases();
        require(tables, lease.indices(), aliases);
        List<Object> actions = new ArrayList<>();
        for (Table table : tables.subList(ready.size(), tables.size())) {
            String index = indexOf(table);
            String alias = prefix + index + "_R" + lease.version();
            if (!aliases.containsKey(index) && !create(index, alias)) {
                // A killed run's last request may have made it just now.
                aliases = aliases();
                if (!aliases.containsKey(index)) {
                    throw foreign(client, index);
                }
            }
            if (aliases.containsKey(index)) {
                String actual = requireNonNull(actualNames.get(index));
                aliases.get(index).forEach(old -> actions.add(Map.of("remove", Map.of("index", actual, "alias", old))));
                actions.add(Map.of("add", Map.of("index", actual, "alias", alias)));
            }
            if (!systemFields.isEmpty()) {
                client.accepted(client.send("PUT", null, Map.of("properties", systemFields), index, "_mapping"));
            }
            ready.put(table.name(), alias);
        }
        if (!actions.isEmpty()) {
            HttpReply reply = client.send("POST", null, Map.of("actions", actions), "_aliases");
            if (reply.status() == 404) {
                throw client.failure(TargetException.Reason.OUTAGE, "another run has changed an alias");
            }
            client.accepted(reply);
        }
        return true;
    }

    /** On a larger cluster, its defaults and the user's templates decide the replicas. */
    private boolean create(String index, String alias) {
        Map<String, Object> layout = new StateIndex(client).isOnOneNode() ? REPLICA_IF_POSSIBLE : Map.of();
        return create(client, index, alias, SearchMapping.nestedIndex(), layout);
    }

    /**
     * Makes an index with the alias that marks it as Couchflow's. Returns false if the index exists.
     *
     * @param layout settings of shards and replicas. They are left out for a service that decides those itself.
     */
    static boolean create(
            SearchClient client,
            String name,
            String alias,
            Map<String, Object> definition,
            Map<String, Object> layout) {
        Map<Object, Object> settings = new HashMap<>(layout);
        if (definition.get("settings") instanceof Map<?, ?> own) {
            settings.putAll(own);
        }
        Map<String, Object> body = new HashMap<>(definition);
        body.putAll(Map.of("settings", settings, "aliases", Map.of(alias, Map.of())));
        HttpReply reply = client.send("PUT", null, body, name);
        SearchError error = SearchError.of(reply);
        if (error.type().equals("resource_already_exists_exception")) {
            return false;
        }
        // The name is an alias's or a data stream's.
        if (error.reason().contains("already exists")) {
            throw foreign(client, name);
        }
        if (error.isMissingIndex()) {
            throw client.failure(TargetException.Reason.TARGET, Json.quote(error.reason()));
        }
        if (error.status() == 400 && !layout.isEmpty()) {
            return create(client, name, alias, definition, Map.of());
        }
        client.accepted(reply);
        return true;
    }

    /** Where a prepared table's documents go. */
    String aliasOf(Table table) {
        return requireNonNull(ready.get(table.name()));
    }

    /** Lets searches see what has been written. */
    void refresh() {
        // The reply is ignored: the cluster refreshes by itself soon, and the user may lack the privilege.
        client.send("POST", null, new byte[0], prefix + "*", "_refresh");
    }

    /** Drops the database's indices, including those that the catalog no longer lists. */
    void dropAll(Consumer<String> warnings) {
        ready.clear();
        for (String name : aliases().keySet()) {
            String index = requireNonNull(actualNames.get(name));
            HttpReply found = client.send("GET", null, null, index, "_alias");
            List<String> users = !found.isOk()
                    ? List.of()
                    : client.accepted(found).path(index, "aliases").texts().keySet().stream()
                            .filter(alias -> !alias.startsWith(prefix) && !alias.equals(name))
                            .map(alias -> "the alias " + Json.quote(alias))
                            .toList();
            if (!users.isEmpty()) {
                warnings.accept("With " + Json.quote(name) + ", the " + OptionNames.RESET + " drops "
                        + String.join(", ", users) + ". A reload keeps such things.");
            }
            HttpReply reply = client.send("DELETE", null, null, index);
            if (reply.status() != 404) {
                client.accepted(reply);
            }
        }
    }

    /** The database's indices. One that was restored under another name has the alias too, but is the user's. */
    private ListMultimap<String, String> aliases() {
        ListMultimap<String, String> aliases = ArrayListMultimap.create();
        HttpReply reply = client.send("GET", "expand_wildcards=all", null, "_alias", prefix + "*");
        JsonTree found = client.accepted(reply);
        for (String actual : found.texts().keySet()) {
            String index = actual.replaceFirst(IndexCopy.SUFFIX + "[0-9a-f]{6}$", "");
            found.path(actual, "aliases").texts().keySet().stream()
                    .filter(alias -> alias.matches(Pattern.quote(prefix + index) + "_R\\d+"))
                    .forEach(alias -> {
                        aliases.put(index, alias);
                        actualNames.put(index, actual);
                    });
        }
        return aliases;
    }

    private static String indexOf(Table table) {
        return ElasticDestination.indexOf(table.name());
    }
}
