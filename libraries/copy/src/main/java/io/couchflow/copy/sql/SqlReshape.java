// SPDX-License-Identifier: Apache-2.0
package io.couchflow.copy.sql;

import com.google.common.collect.Maps;
import io.couchflow.copy.CopyPlan;
import io.couchflow.copy.Reshape;
import io.couchflow.copy.ShapeSettings;
import io.couchflow.sql.Lease;
import io.couchflow.sql.SqlSession;
import io.couchflow.tables.TableSettings;
import io.couchflow.tables.catalog.Column;
import io.couchflow.tables.catalog.Table;
import io.couchflow.tables.flatten.Flattener;
import io.couchflow.tables.flatten.Redactor;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * Changes the columns of a database's tables in the command's own target, around the {@link KeptValues}.
 *
 * @param database the one that is being reloaded
 */
record SqlReshape(
        SqlSession session, CopyPlan plan, SqlCheckpoints checkpoints, Lease lease, Reshape reshape, String database) {
    /** @param ensureColumns makes the columns that the catalog has gained */
    void begin(Runnable ensureColumns) {
        Optional<ShapeSettings> former = checkpoints.former(database);
        Set<Table> changing = reshape.changingTables();
        if (plan.sharesTables() && !changing.isEmpty()) {
            // Their runs would go on with the old columns.
            lease.take(Maps.filterValues(checkpoints.intoOfEach(), plan.sourceOf(database)::equals)
                    .keySet());
        }
        List<KeptValues> all = reshape.tables().stream()
                .map(table -> new KeptValues(session, table, database))
                .toList();
        List<KeptValues> due = all.stream()
                .filter(kept -> changing.contains(kept.table())
                        ? plan.sharesTables() || keepsThePast(kept.table())
                        : former.isPresent() && keepsThePast(kept.table()))
                .toList();
        if (!due.isEmpty()) {
            KeptValues.prepare(session);
        }
        if (!due.isEmpty() || former.isPresent()) {
            Redactor redactor = redactor(former.orElse(ShapeSettings.of(plan)));
            session.write(() -> {
                due.forEach(kept -> kept.setAside(redactor, changing.contains(kept.table())));
                checkpoints.forgetFormer(database);
            });
        }
        reshape.begin();
        all.stream().filter(KeptValues::isSetAside).forEach(kept -> kept.restore(plainFlattener(), ensureColumns));
    }

    private static boolean keepsThePast(Table table) {
        return table.history() != null || table.column(Column.Role.DELETED) != null;
    }

    /** A hash under another key is hashed again, so that the old key no longer helps to guess its value. */
    private Redactor redactor(ShapeSettings former) {
        Redactor redactor = reshape.rules().redactor();
        boolean sameKey = !ShapeSettings.of(plan).changedFrom(former).contains(TableSettings.MASK_KEY);
        return sameKey
                ? redactor.after(Redactor.parseMasks(former.settings().getOrDefault(TableSettings.MASK, "")))
                : redactor;
    }

    private Flattener plainFlattener() {
        Map<String, String> settings = new HashMap<>(plan.config().originalsStrings());
        settings.keySet().removeAll(Set.of(TableSettings.EXCLUDE, TableSettings.MASK, TableSettings.MASK_KEY));
        return new Flattener(
                reshape.catalog(),
                TableSettings.columns(
                        CopyPlan.of(plan.sourceType(), settings, null).config()));
    }
}
