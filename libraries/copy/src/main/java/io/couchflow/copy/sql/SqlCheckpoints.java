// SPDX-License-Identifier: Apache-2.0
package io.couchflow.copy.sql;

import io.couchflow.copy.Checkpoint;
import io.couchflow.copy.ShapeSettings;
import io.couchflow.errors.TargetException.Reason;
import io.couchflow.feed.Position;
import io.couchflow.json.Json;
import io.couchflow.sql.CheckpointTable;
import io.couchflow.sql.RowsById;
import io.couchflow.sql.SqlSession;
import io.couchflow.tables.TableSettings;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Each database's checkpoint, as a row of a table. */
final class SqlCheckpoints {
    /** Begins the key of a database's checkpoint from before its settings changed. */
    private static final String FORMER = ":former ";

    private static final Set<String> VALUE_SETTINGS = Set.of(
            TableSettings.COLUMNS,
            TableSettings.EXCLUDE,
            TableSettings.MASK,
            TableSettings.MASK_KEY,
            TableSettings.MAX_COLUMNS,
            TableSettings.RAW_COLUMN);

    private final SqlSession session;
    private final CheckpointTable table;
    private final ShapeSettings shape;
    private final Map<String, String> stored = new HashMap<>();
    private final Set<String> outdated = new HashSet<>();

    SqlCheckpoints(SqlSession session, ShapeSettings shape) {
        this.session = session;
        this.table = new CheckpointTable(session);
        this.shape = shape;
    }

    @Nullable
    Checkpoint load(String database) {
        String text = text(database).orElse(null);
        if (text == null) {
            return null;
        }
        stored.put(database, text);
        Checkpoint checkpoint = Checkpoint.parse(text);
        if (!Collections.disjoint(shape.changedFrom(checkpoint.shape()), VALUE_SETTINGS)) {
            outdated.add(database);
        }
        return checkpoint;
    }

    boolean isAt(String database, Position position) {
        return new Checkpoint(position, shape).toJson().equals(stored.get(database));
    }

    /** Fails if it has moved, as after a failover that lost some commits, which a pooler hides. */
    void save(String database, Position position) {
        String next = new Checkpoint(position, shape).toJson();
        String last = stored.put(database, next);
        if (last != null && outdated.remove(database) && text(FORMER + database).isEmpty()) {
            table.insert(FORMER + database, last);
        }
        if (last == null) {
            table.insert(database, next);
        } else if (session.update(
                        "UPDATE couchflow_checkpoints SET checkpoint = ? WHERE source = ? AND checkpoint = ?",
                        next,
                        database,
                        last)
                == 0) {
            throw session.database()
                    .failure(
                            Reason.OUTAGE,
                            "the checkpoint of " + Json.quote(database) + " is not where this run left it");
        }
    }

    /** The checkpoint as it is stored, if there is one. */
    Optional<String> text(String database) {
        return table.get(database, "");
    }

    /** For each database that has a checkpoint, {@link Checkpoint#into}. */
    Map<String, String> intoOfEach() {
        Map<String, String> all = new HashMap<>();
        session.query("SELECT source, checkpoint FROM couchflow_checkpoints WHERE source NOT LIKE ':%'")
                .forEach(row -> all.put(row.get(0), Checkpoint.into(row.get(1))));
        return all;
    }

    void delete(Collection<String> databases) {
        new RowsById(
                        session,
                        CheckpointTable.NAME,
                        "source",
                        databases.stream()
                                .flatMap(name -> Stream.of(name, FORMER + name))
                                .toList())
                .delete();
    }

    /** The settings that a database's values still follow, if they have changed since. */
    Optional<ShapeSettings> former(String database) {
        return text(FORMER + database).map(text -> Checkpoint.parse(text).shape());
    }

    void forgetFormer(String database) {
        table.delete(FORMER + database);
    }

    /** Puts back one that was deleted. */
    void restore(String database, String text) {
        if (text(database).isEmpty()) {
            table.insert(database, text);
        }
    }
}
