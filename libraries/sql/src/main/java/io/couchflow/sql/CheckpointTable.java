// SPDX-License-Identifier: Apache-2.0
package io.couchflow.sql;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.couchflow.errors.TargetException;
import io.couchflow.json.JsonTree;
import io.couchflow.tables.catalog.Kind;
import java.io.UncheckedIOException;
import java.util.Optional;

/** A JSON text for each key: the databases' checkpoints, and under keys that begin with a colon, what runs share. */
public record CheckpointTable(SqlSession session) {
    public static final String NAME = "couchflow_checkpoints";

    public void create() {
        SqlDatabase database = session.database();
        session.ensureTable(
                NAME,
                "source " + database.syntax().keyType() + " PRIMARY KEY, checkpoint " + database.type(Kind.TEXT)
                        + " NOT NULL");
    }

    /** {@code locking} follows the SELECT, as {@link SqlDatabase#forUpdate} does. */
    public Optional<String> get(String key, String locking) {
        return session.values("SELECT checkpoint FROM " + NAME + " WHERE source = ?" + locking, key).stream()
                .findFirst();
    }

    public void insert(String key, String json) {
        session.update("INSERT INTO " + NAME + " (source, checkpoint) VALUES (?, ?)", key, json);
    }

    /** False if no row has changed. */
    @CanIgnoreReturnValue
    public boolean update(String key, String json) {
        return session.update("UPDATE " + NAME + " SET checkpoint = ? WHERE source = ?", json, key) > 0;
    }

    /** False if no row has gone. */
    @CanIgnoreReturnValue
    public boolean delete(String key) {
        return session.update("DELETE FROM " + NAME + " WHERE source = ?", key) > 0;
    }

    /** Reads one of the rows that runs share. */
    public static String field(String json, String name) {
        try {
            JsonTree tree = JsonTree.parse(json.getBytes(UTF_8));
            if (!tree.text("version").equals("1")) {
                throw TargetException.refused("A newer release of Couchflow holds this copy. Upgrade this one.");
            }
            return tree.text(name);
        } catch (UncheckedIOException e) {
            throw TargetException.refused("A run's row in " + NAME + " is not valid JSON. Delete it.");
        }
    }
}
