// SPDX-License-Identifier: Apache-2.0
package io.couchflow.copy;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import com.google.common.collect.LinkedHashMultimap;
import com.google.common.collect.Multimap;
import io.couchflow.errors.TargetException;
import io.couchflow.json.Json;
import io.couchflow.tables.TableSettings;
import io.couchflow.tables.catalog.Catalog;
import io.couchflow.tables.catalog.CatalogEntry;
import io.couchflow.tables.catalog.CatalogEntry.ColumnChange;
import io.couchflow.tables.catalog.Column;
import io.couchflow.tables.catalog.Table;
import io.couchflow.tables.flatten.ColumnPlan;
import io.couchflow.tables.flatten.ColumnRules;
import io.couchflow.tables.flatten.NaturalKinds;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/**
 * The steps of a reload that change columns. Each may be run again after a kill.
 *
 * <p>MySQL and Elasticsearch cannot make several changes in one transaction. So the catalog says first what is to
 * change, then the targets follow, and then the catalog says that they have.
 *
 * @param editors one for each target that has these tables. With none, no column is dropped.
 */
public record Reshape(
        Catalog catalog, List<Table> tables, ColumnRules rules, List<TableEditor> editors, NaturalKinds natural) {
    private static final int MAX_ATTEMPTS = 20;

    /** Describes the changes, a line each, and makes none. Throws if something of the user's is in the way. */
    public List<String> plan() {
        List<String> lines = new ArrayList<>();
        List<String> refusals = new ArrayList<>();
        for (Table table : tables) {
            table.pendingChanges().forEach(change -> lines.add(describe(change) + "."));
            ColumnPlan plan = new ColumnPlan(table, rules, natural);
            Multimap<ColumnChange, String> obstacles = obstacles(table, plan);
            for (ColumnChange change : plan.required()) {
                lines.add(describe(change) + ".");
                if (obstacles.containsKey(change)) {
                    refusals.add(describe(change) + ", which is prevented by "
                            + String.join(", ", obstacles.get(change)) + ".");
                }
            }
            for (ColumnChange drop : plan.unused()) {
                lines.add(
                        obstacles.containsKey(drop)
                                ? subject(drop) + " is no longer needed, and stays for "
                                        + String.join(", ", obstacles.get(drop)) + "."
                                : editors.isEmpty()
                                        ? subject(drop) + " is no longer needed, and stays."
                                        : describe(drop) + ".");
            }
            ColumnPlan.additions(table, rules)
                    .forEach(column -> lines.add("The column " + Json.quote(table.name() + "." + column.name())
                            + " is added, as " + column.kind() + "."));
        }
        if (!refusals.isEmpty()) {
            throw TargetException.refused(String.join(" ", refusals)
                    + " Drop that, reload, and then make it again. Nothing has been changed.");
        }
        return lines;
    }

    /** Makes the changes. All rows must then be written again. */
    public void begin() {
        resume();
        for (Table table : tables) {
            List<ColumnChange> changes = changes(table);
            // Apart, since a drop that is made again would hit a column that has taken the name since.
            make(table, changes.stream().filter(ColumnChange::drops).toList());
            make(table, changes.stream().filter(change -> !change.drops()).toList());
            while (!ColumnPlan.additions(table, rules).isEmpty()) {
                catalog.claim(table, ColumnPlan.additions(table, rules));
            }
        }
    }

    /** The tables whose columns {@link #begin} would change. */
    public Set<Table> changingTables() {
        return tables.stream().filter(table -> !changes(table).isEmpty()).collect(toSet());
    }

    private List<ColumnChange> changes(Table table) {
        ColumnPlan plan = new ColumnPlan(table, rules, natural);
        Multimap<ColumnChange, String> obstacles = obstacles(table, plan);
        return Stream.concat(
                        plan.unused().stream().filter(drop -> !editors.isEmpty() && !obstacles.containsKey(drop)),
                        plan.required().stream())
                .toList();
    }

    /** Makes the changes that a killed run had begun. */
    public void resume() {
        tables.forEach(table -> make(table, List.of()));
    }

    /**
     * Follows the rewriting of the rows. Returns what the user should know, a line each.
     *
     * @param erase whether to clear the target's files now. That may rewrite all of them, for every database.
     */
    public List<String> finish(boolean erase) {
        if (erase && !rules.redactor().isEmpty()) {
            editors.forEach(editor -> editor.erase(tables));
        }
        List<String> notes = new ArrayList<>();
        for (Table table : tables) {
            if (catalog.tablesOf(table.route().source()).size() > 1
                    && editors.stream().anyMatch(editor -> editor.isEmpty(table))) {
                notes.add("No document belongs in " + Json.quote(table.name()) + " now. It is empty, and stays.");
            }
            if (table.fieldCount() > rules.limit() && table.column(Column.Role.EXTRA) == null) {
                notes.add(Json.quote(table.name()) + " keeps its " + table.fieldCount() + " columns, though "
                        + TableSettings.MAX_COLUMNS + " is lower. To remove some, exclude their paths.");
            }
        }
        return notes;
    }

    private void make(Table table, List<ColumnChange> changes) {
        int wanted = table.changeCount() + changes.size();
        // A claim of another run's may take an entry's place in the log.
        for (int attempt = 0; table.changeCount() < wanted; attempt++) {
            if (attempt == MAX_ATTEMPTS) {
                throw TargetException.refused("The columns of " + Json.quote(table.name())
                        + " keep changing. Stop whatever else writes them, and reload again.");
            }
            catalog.append(
                    List.copyOf(changes.subList(changes.size() - (wanted - table.changeCount()), changes.size())));
        }
        if (!table.pendingChanges().isEmpty()) {
            editors.forEach(editor -> editor.apply(table));
        }
        while (!table.pendingChanges().isEmpty()) {
            catalog.append(List.of(new CatalogEntry.ChangesMade(table.name())));
        }
    }

    private Multimap<ColumnChange, String> obstacles(Table table, ColumnPlan plan) {
        List<ColumnChange> changes =
                Stream.concat(plan.required().stream(), plan.unused().stream()).toList();
        Multimap<ColumnChange, String> all = LinkedHashMultimap.create();
        if (!changes.isEmpty()) {
            editors.forEach(editor -> all.putAll(editor.obstacles(table, changes)));
        }
        if (table.column(Column.Role.DATABASE) != null) {
            // Each database is reloaded by itself, and the others may still have values there.
            plan.unused().stream()
                    .filter(drop -> editors.stream().anyMatch(editor -> editor.hasValues(table, drop.column())))
                    .forEach(drop -> all.put(drop, "the other databases in the table"));
        }
        return all;
    }

    private static String describe(ColumnChange change) {
        if (change.drops()) {
            return subject(change) + " is dropped";
        }
        return subject(change)
                + (change.retypes() ? " changes from " + change.kind() + " to " + change.newKind() : "")
                + (change.retypes() && change.renames() ? ", and" : "")
                + (change.renames() ? " is renamed to " + Json.quote(requireNonNull(change.newName())) : "");
    }

    private static String subject(ColumnChange change) {
        return "The column " + Json.quote(change.table() + "." + change.column());
    }
}
