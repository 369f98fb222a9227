// SPDX-License-Identifier: Apache-2.0
package io.couchflow.sql.views;

import static java.util.stream.Collectors.joining;

import com.google.common.collect.HashBasedTable;
import com.google.common.collect.Table;
import io.couchflow.errors.InputException;
import io.couchflow.json.Json;
import io.couchflow.settings.Spelling;
import io.couchflow.sql.SqlDatabase;
import io.couchflow.sql.SqlSession;
import io.couchflow.sql.SqlView;
import io.couchflow.sql.StoredViews;
import io.couchflow.sql.StoredViews.Outcome;
import io.couchflow.sql.ViewStamp;
import io.couchflow.tables.catalog.Catalog;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;

/**
 * Keeps a database's views in step with a catalog and a metaschema. Each view changes in a transaction of its
 * own, unless the caller has begun one.
 *
 * <p>It remembers what it has done, so after a rollback call {@link #forget}. One thread at a time may use it.
 */
public final class ViewKeeper {
    private final SqlDatabase database;
    private final StoredViews stored;
    private final Metaschema metaschema;
    private final Map<String, ViewPlan> plans = new HashMap<>();
    /** For each source, the views that could not be made to match, with the reason. */
    private final Map<String, Map<String, String>> obstacles = new HashMap<>();
    /** Couchflow's views in the database: by the hash of their source, then by name. */
    private final Table<String, String, ViewStamp> stamps = HashBasedTable.create();
    /** The hash of each view's source, by the view's folded name. */
    private final Map<String, String> owners = new HashMap<>();

    private boolean loaded;

    public ViewKeeper(SqlSession session, Metaschema metaschema) {
        this.database = session.database();
        this.stored = database.views(session);
        this.metaschema = metaschema;
    }

    /**
     * Creates, replaces and drops these sources' views. A table or column that the database lacks is left out until
     * it is there.
     *
     * @return the names of the views that it created, replaced or dropped
     */
    public List<String> refresh(Catalog catalog, Set<String> sources) {
        load();
        Map<String, String> claimed = new HashMap<>();
        Map<ViewPlan, List<SqlView>> due = new LinkedHashMap<>();
        for (String source : sources) {
            // A plan is put back only once its views are made, so that after a failure it is made anew.
            ViewPlan known = plans.remove(source);
            ViewPlan plan = known != null && known.catalog == catalog
                    ? known
                    : new ViewPlan(catalog, source, database, metaschema);
            if (plan.catchUp(stored) || plan != known) {
                String own = ViewStamp.hash(source);
                List<SqlView> wanted =
                        plan.views(name -> !owners.getOrDefault(name, own).equals(own)
                                || !claimed.getOrDefault(name, source).equals(source));
                wanted.forEach(view -> claimed.put(Spelling.fold(view.name()), source));
                due.put(plan, wanted);
            } else {
                plans.put(source, plan);
            }
        }
        List<String> changed = new ArrayList<>();
        due.forEach((plan, wanted) -> {
            apply(plan.source, wanted, changed);
            plans.put(plan.source, plan);
        });
        return changed;
    }

    /** Drops a source's views, as is needed before its tables are dropped. They are found even if the catalog has lost them. */
    public void drop(String source) {
        load();
        plans.remove(source);
        apply(source, List.of(), new ArrayList<>());
        List<String> left = obstacles(Set.of(source));
        if (!left.isEmpty()) {
            throw new InputException(String.join("\n", left));
        }
    }

    /**
     * What the metaschema names and none of these sources has, and the views that {@link #refresh} had to leave. Ask
     * once the sources have caught up: until then a table or column may just not have appeared.
     */
    public List<String> mistakes(Catalog catalog, Set<String> sources) {
        List<String> mistakes = new ArrayList<>(metaschema.mistakes(catalog, sources));
        mistakes.addAll(obstacles(sources));
        return mistakes;
    }

    /** Makes the next call read the views from the database again. */
    public void forget() {
        stamps.clear();
        owners.clear();
        loaded = false;
    }

    /** Whether Couchflow has a view of this name in the database. */
    public boolean keeps(String name) {
        return owners.containsKey(Spelling.fold(name));
    }

    private List<String> obstacles(Set<String> sources) {
        return sources.stream()
                .flatMap(source -> obstacles.getOrDefault(source, Map.of()).entrySet().stream())
                .map(obstacle -> "The view " + Json.quote(obstacle.getKey()) + " " + obstacle.getValue())
                .sorted()
                .toList();
    }

    private void load() {
        if (!loaded) {
            stored.stamps().forEach(this::remember);
            loaded = true;
        }
    }

    private void apply(String source, List<SqlView> wanted, List<String> changed) {
        Map<String, ViewStamp> own = stamps.row(ViewStamp.hash(source));
        Map<String, String> left = new HashMap<>();
        Set<String> unwanted = new TreeSet<>(own.keySet());
        wanted.forEach(view -> unwanted.remove(view.name()));
        for (String name : unwanted) {
            Outcome outcome = stored.isForeign(name) ? Outcome.DONE : stored.drop(name);
            if (outcome == Outcome.DONE) {
                own.remove(name);
                owners.remove(Spelling.fold(name));
                changed.add(name);
            } else {
                left.put(name, "cannot be dropped" + because(name, outcome));
            }
        }
        for (SqlView view : wanted) {
            String name = view.name();
            if (view.stamp().equals(own.get(name))) {
                continue;
            }
            if (view.columns().size() > SqlView.MAX_COLUMNS) {
                left.put(name, "would have more than " + SqlView.MAX_COLUMNS + " columns. Exclude some.");
            } else if (!stored.isForeign(name)) {
                Outcome outcome = stored.put(view, keeps(name));
                if (outcome == Outcome.DONE) {
                    remember(name, view.stamp());
                    changed.add(name);
                } else {
                    String what = outcome == Outcome.DENIED ? "be made or changed" : "lose or retype a column";
                    left.put(name, "cannot " + what + because(name, outcome));
                }
            } else {
                stored.nameConflict(view).ifPresent(conflict -> left.put(name, conflict));
            }
        }
        stored.applyRowSecurity(own.keySet());
        obstacles.put(source, left);
    }

    private String because(String name, Outcome outcome) {
        if (outcome == Outcome.DENIED) {
            return ", because the role lacks the right. Grant it, or run this once as the owner.";
        }
        return stored.dependents(name).stream()
                .map(Json::quote)
                .collect(joining(", ", ", because these depend on it: ", ". Drop them, and run this again."));
    }

    private void remember(String name, ViewStamp stamp) {
        stamps.remove(owners.put(Spelling.fold(name), stamp.source()), name);
        stamps.put(stamp.source(), name, stamp);
    }
}
