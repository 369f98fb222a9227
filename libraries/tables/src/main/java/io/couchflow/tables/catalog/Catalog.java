// SPDX-License-Identifier: Apache-2.0
package io.couchflow.tables.catalog;

import io.couchflow.errors.InputException;
import io.couchflow.json.FieldPath;
import io.couchflow.json.Json;
import io.couchflow.settings.Spelling;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * The tables and their columns, as the log's order decides them.
 *
 * <p>A claim is appended and then read back. It is void if an earlier entry took its place or its name, and its
 * author then tries again. One thread at a time may use a catalog.
 */
public final class Catalog implements AutoCloseable {
    /** Past this, the split is on something like a name or a date, and would fill the cluster with topics. */
    static final int MAX_TABLES_PER_SOURCE = 2000;

    private final CatalogLog log;
    private final TableNames names;
    private final Map<Route, Table> byRoute = new HashMap<>();
    private final Map<String, Table> byName = new HashMap<>();
    private final Map<String, Table> byTopic = new HashMap<>();
    private final Map<String, List<Table>> bySource = new HashMap<>();
    private final Set<String> takenNames = new HashSet<>();
    /** The names of metaschemas' views. No table may take one, but a later metaschema may. */
    private final Set<String> viewNames = new HashSet<>();

    private final List<String> read = new ArrayList<>();

    /** Reads the log to its end. The catalog owns the log, and closes it. */
    public Catalog(CatalogLog log, TableNames names) {
        this.log = log;
        this.names = names;
        try {
            catchUp();
        } catch (RuntimeException e) {
            log.close();
            throw e;
        }
    }

    /** Takes in what others have claimed, and says whether there was anything. */
    public boolean catchUp() {
        List<String> entries = log.readNew();
        for (String text : entries) {
            CatalogEntry entry = CatalogEntry.parse(text);
            read.add(text);
            if (entry instanceof CatalogEntry.NewTable table) {
                grant(table);
            } else if (entry instanceof CatalogEntry.NewColumn claim) {
                Optional.ofNullable(byName.get(claim.table()))
                        .ifPresent(table -> table.grant(claim.column(), read.size()));
            } else if (entry instanceof CatalogEntry.NewArray claim) {
                grant(claim);
            } else if (entry instanceof CatalogEntry.NewElement claim) {
                Optional.ofNullable(byName.get(claim.table())).ifPresent(table -> table.grant(claim, read.size()));
            } else if (entry instanceof CatalogEntry.ColumnChange change) {
                Optional.ofNullable(byName.get(change.table()))
                        .flatMap(table -> table.grant(change))
                        .ifPresent(view -> takenNames.remove(normalized(view.name())));
            } else if (entry instanceof CatalogEntry.ChangesMade) {
                Optional.ofNullable(byName.get(entry.table())).ifPresent(Table::changesMade);
            } else if (entry instanceof CatalogEntry.NewHistory claim) {
                grant(claim);
            } else if (entry instanceof CatalogEntry.MaskKey key) {
                Optional.ofNullable(byName.get(key.table())).ifPresent(table -> table.grant(key));
            } else if (entry instanceof CatalogEntry.NewView claim && !isTaken(claim.view())) {
                viewNames.add(normalized(claim.view()));
            }
        }
        return !entries.isEmpty();
    }

    /** A copy in memory, whose claims reach nobody else. */
    public Catalog draft() {
        return new Catalog(new MemoryCatalogLog(new ArrayList<>(read)), names);
    }

    /** The route's table, which is claimed if it is new. */
    public Table table(Route route) {
        Table table;
        while ((table = byRoute.get(route)) == null) {
            if (!catchUp()) {
                if (tablesOf(route.source()).size() >= MAX_TABLES_PER_SOURCE) {
                    throw new InputException("The split of " + Json.quote(route.source()) + " has more than "
                            + MAX_TABLES_PER_SOURCE + " values. Split on something that names a document's type.");
                }
                append(List.of(names.name(route, this::isUnavailable)));
            }
        }
        return table;
    }

    /** The route's table, as far as this catalog has caught up. */
    public @Nullable Table find(Route route) {
        return byRoute.get(route);
    }

    /** The table for a topic that is not split further: the one that a source sends there, or a base table. */
    public Table tableOfTopic(String topic) {
        if (!byTopic.containsKey(topic) && !byRoute.containsKey(Route.of(topic, null))) {
            catchUp();
        }
        Table table = byTopic.get(topic);
        return table != null ? table : table(Route.of(topic, null));
    }

    public Table tableNamed(String name) {
        if (!byName.containsKey(name)) {
            catchUp();
        }
        Table table = byName.get(name);
        if (table == null) {
            throw new CatalogException("The source sent a record for the table " + Json.quote(name)
                    + ", which this catalog does not have. Give both the same catalog.* settings.");
        }
        return table;
    }

    /** The tables that may hold a source's documents, as far as this catalog has caught up. */
    public List<Table> tablesOf(String source) {
        return Collections.unmodifiableList(bySource.getOrDefault(source, List.of()));
    }

    /** The sources that have a table. */
    public Set<String> sources() {
        return Set.copyOf(bySource.keySet());
    }

    /** The name that a route's table gets if no other table has it. */
    public String preferredName(Route route) {
        return names.name(route, name -> false).table();
    }

    /** A name for a metaschema's view: one that no table or array's view has, and that is not otherwise taken. */
    public String freeName(String stem, String identity, Predicate<String> taken) {
        return names.viewName(stem, identity, name -> isTaken(name) || taken.test(name));
    }

    /** Claims such a name for a source that has a table. False if a table or an array's view got it first. */
    public boolean claimView(String source, String name) {
        while (!isUnavailable(name)) {
            if (!catchUp()) {
                append(List.of(new CatalogEntry.NewView(tablesOf(source).get(0).name(), name)));
            }
        }
        return !isTaken(name);
    }

    /** The view of a column's arrays, which is claimed if it is new. */
    public ArrayView arrayView(Table table, Column column) {
        ArrayView view;
        while ((view = table.arrayView(column)) == null) {
            if (!catchUp()) {
                String identity = new FieldPath(List.of(table.name(), column.name())).identity();
                String name = names.viewName(table.name() + "_x_" + column.name(), identity, this::isUnavailable);
                append(List.of(new CatalogEntry.NewArray(table.name(), column.name(), name)));
            }
        }
        return view;
    }

    /** Claims a name for the table's history, unless it has one. */
    public void claimHistory(Table table) {
        while (table.history() == null) {
            if (!catchUp()) {
                String name = names.viewName(table.name() + "_history", table.name(), this::isUnavailable);
                append(List.of(new CatalogEntry.NewHistory(table.name(), name)));
            }
        }
    }

    /** Notes the key of a table's masks, and throws if the table was masked with another. */
    public void claimMaskKey(Table table, String fingerprint) {
        while (!table.maskKey().equals(fingerprint)) {
            if (catchUp()) {
                continue;
            }
            if (!table.maskKey().isEmpty()) {
                throw new CatalogException(
                        "The table " + Json.quote(table.name()) + " was masked with another mask.key,"
                                + " so its older rows would not match. Change it back, or run couchflow reload --connect.");
            }
            append(List.of(new CatalogEntry.MaskKey(table.name(), fingerprint)));
        }
    }

    /** Asks for columns. The table shows which were granted. */
    public void claim(Table table, List<Column> columns) {
        append(columns.stream()
                .<CatalogEntry>map(column -> new CatalogEntry.NewColumn(table.name(), column))
                .toList());
    }

    public void append(List<CatalogEntry> entries) {
        log.append(entries.stream().map(CatalogEntry::toJson).toList());
        if (!catchUp()) {
            throw new CatalogException(
                    "The catalog lost an entry that was just written. Was it deleted and made anew?");
        }
    }

    private void grant(CatalogEntry.NewTable entry) {
        if (byRoute.containsKey(entry.route()) || isUnavailable(entry.table()) || isUnavailable(entry.topic())) {
            return;
        }
        Table table = new Table(entry, read.size());
        byRoute.put(entry.route(), table);
        byName.put(entry.table(), table);
        byTopic.put(entry.topic(), table);
        bySource.computeIfAbsent(entry.route().source(), source -> new ArrayList<>())
                .add(table);
        takenNames.add(normalized(entry.table()));
        takenNames.add(normalized(entry.topic()));
    }

    private void grant(CatalogEntry.NewArray claim) {
        Table table = byName.get(claim.table());
        if (table != null && !isUnavailable(claim.view()) && table.grant(claim)) {
            takenNames.add(normalized(claim.view()));
        }
    }

    private void grant(CatalogEntry.NewHistory claim) {
        Table table = byName.get(claim.table());
        if (table != null && table.history() == null && !isUnavailable(claim.history())) {
            table.grant(claim);
            takenNames.add(normalized(claim.history()));
        }
    }

    private boolean isUnavailable(String name) {
        return isTaken(name) || viewNames.contains(normalized(name));
    }

    private boolean isTaken(String name) {
        return takenNames.contains(normalized(name));
    }

    /** Tables, views and topics share one namespace, because rows travel on a topic with their table's name. Kafka treats a dot and an underscore as the same. */
    private static String normalized(String name) {
        return Spelling.fold(name).replace('.', '_');
    }

    @Override
    public void close() {
        log.close();
    }
}
