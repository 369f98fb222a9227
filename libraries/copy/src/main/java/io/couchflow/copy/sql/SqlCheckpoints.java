// SPDX-License-Identifier: Apache-2.0
package io.couchflow.copy.sql;

import io.couchflow.copy.Checkpoint;
import io.couchflow.copy.ShapeSettings;
import io.couchflow.errors.TargetException.Reason;
import io.couchflow.feed.Position;
import io.couchflow.json.Json;
import io.couchflow.sql.SqlDatabase;
import io.couchflow.sql.SqlSession;
import io.couchflow.tables.catalog.Kind;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Each database's checkpoint, as a row of a table. */
final class SqlCheckpoints {
    private final SqlSession session;
    private final ShapeSettings shape;
    private final Map<String, String> stored = new HashMap<>();

    SqlCheckpoints(SqlSession session, ShapeSettings shape) {
        this.session = session;
        this.shape = shape;
    }

    static void create(SqlSession session) {
        SqlDatabase database = session.database();
        session.ensureTable(
                "couchflow_checkpoints",
                "source " + database.syntax().keyType() + " PRIMARY KEY, checkpoint " + database.type(Kind.TEXT)
                        + " NOT NULL");
    }

    @Nullable
    Checkpoint load(String database) {
        String text = text(database).orElse(null);
        if (text == null) {
            return null;
        }
        stored.put(database, text);
        return Checkpoint.parse(text);
    }

    boolean isAt(String database, Position position) {
        return new Checkpoint(position, shape).toJson().equals(stored.get(database));
    }

    /** Fails if it has moved, as after a failover that lost some commits, which a pooler hides. */
    void save(String database, Position position) {
        String next = new Checkpoint(position, shape).toJson();
        String last = stored.put(database, next);
        if (last == null) {
            insert(database, next);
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

    private void insert(String database, String checkpoint) {
        session.update("INSERT INTO couchflow_checkpoints (source, checkpoint) VALUES (?, ?)", database, checkpoint);
    }

    /** The checkpoint as it is stored, if there is one. */
    Optional<String> text(String database) {
        return session.values("SELECT checkpoint FROM couchflow_checkpoints WHERE source = ?", database).stream()
                .findFirst();
    }

    void delete(String database) {
        session.update("DELETE FROM couchflow_checkpoints WHERE source = ?", database);
    }

    /** Puts back one that was deleted. */
    void restore(String database, String text) {
        if (text(database).isEmpty()) {
            insert(database, text);
        }
    }
}
