// SPDX-License-Identifier: Apache-2.0
package io.couchflow.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.couchflow.feed.Position;
import io.couchflow.tables.Json;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Where a database's copy has got to, and the settings that shaped its tables. Both are JSON objects of texts. */
final class Checkpoint {
    private static final String NONE = "{}";

    private final SqliteFile file;
    private final String database;
    private String stored;

    /** Refuses to go on with other settings than the tables were made with. */
    Checkpoint(SqliteFile file, String database, Map<String, String> shape, boolean reset) {
        this.file = file;
        this.database = database;
        file.update("CREATE TABLE IF NOT EXISTS couchflow_checkpoints"
                + " (database TEXT PRIMARY KEY, position TEXT NOT NULL, settings TEXT NOT NULL)");
        // A copy that has no position has no rows yet, so any settings will do.
        file.update(
                "DELETE FROM couchflow_checkpoints WHERE database = ? AND (? OR position = ?)", database, reset, NONE);
        file.update("INSERT OR IGNORE INTO couchflow_checkpoints VALUES (?, ?, ?)", database, NONE, toJson(shape));
        List<String> row = file.query(
                        "SELECT position, settings FROM couchflow_checkpoints WHERE database = ?", database)
                .get(0);
        stored = row.get(0);
        Map<String, String> before = fromJson(row.get(1));
        shape.forEach((name, value) -> {
            String old = before.getOrDefault(name, value);
            if (!old.equals(value)) {
                throw new CommandException("The tables of " + Json.quote(database) + " were made with " + name + " "
                        + (old.isEmpty() ? "unset" : Json.quote(old))
                        + ". Keep to that, or load them anew with --reset.");
            }
        });
    }

    @Nullable
    Position position() {
        return stored.equals(NONE) ? null : Position.fromOffset(fromJson(stored));
    }

    void save(Position position) {
        String next = toJson(position.toOffset());
        String sql = "UPDATE couchflow_checkpoints SET position = ? WHERE database = ? AND position = ?";
        if (file.update(sql, next, database, stored) == 0) {
            throw file.failure("another run is copying " + Json.quote(database) + " into it");
        }
        stored = next;
    }

    private Map<String, String> fromJson(String json) {
        return file.query("SELECT key, value FROM json_each(?)", json).stream()
                .collect(Collectors.toMap(row -> row.get(0), row -> row.get(1)));
    }

    private static String toJson(Map<String, String> fields) {
        byte[] bytes = Json.write(json -> {
            json.writeStartObject();
            for (Map.Entry<String, String> field : new TreeMap<>(fields).entrySet()) {
                json.writeStringField(field.getKey(), field.getValue());
            }
            json.writeEndObject();
        });
        return new String(bytes, UTF_8);
    }
}
