// SPDX-License-Identifier: Apache-2.0
package io.couchflow.sql.postgresql;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.io.NumberOutput;
import com.google.common.escape.Escaper;
import com.google.common.escape.Escapers;
import io.couchflow.sql.SqlDatabase;
import io.couchflow.sql.Upsert;
import io.couchflow.tables.catalog.Table;
import io.couchflow.tables.flatten.Row;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.postgresql.PGConnection;
import org.postgresql.copy.CopyIn;

/** Inserts rows by COPY, PostgreSQL's fastest way in. It cannot overwrite a row, nor write under row-level security. */
record PostgresqlCopy(SqlDatabase database, Table table) {
    private static final int CHUNK_CHARS = 1 << 16;
    private static final Escaper TEXT = Escapers.builder()
            .addEscape('\\', "\\\\")
            .addEscape('\n', "\\n")
            .addEscape('\r', "\\r")
            .addEscape('\t', "\\t")
            .build();

    /** Returns the number of rows. */
    long insert(Connection connection, List<Row> rows) throws SQLException {
        int columns = table.columns().size();
        CopyIn copy = connection
                .unwrap(PGConnection.class)
                .getCopyAPI()
                .copyIn("COPY " + database.quote(table.name()) + " " + Upsert.columnList(database, table)
                        + " FROM STDIN");
        StringBuilder lines = new StringBuilder(2 * CHUNK_CHARS);
        for (Row row : rows) {
            lines.append(text(row.id())).append('\t').append(text(row.rev()));
            List<@Nullable Object> values = row.values();
            for (int i = 0; i < columns; i++) {
                lines.append('\t').append(text(i < values.size() ? values.get(i) : null));
            }
            lines.append('\n');
            if (lines.length() >= CHUNK_CHARS) {
                send(lines, copy);
            }
        }
        send(lines, copy);
        return copy.endCopy();
    }

    private static void send(StringBuilder lines, CopyIn copy) throws SQLException {
        byte[] bytes = lines.toString().getBytes(UTF_8);
        copy.writeToCopy(bytes, 0, bytes.length);
        lines.setLength(0);
    }

    /** A timestamp column ignores the Z of an instant, and so holds UTC. */
    private static String text(@Nullable Object value) {
        if (value == null) {
            return "\\N";
        }
        if (value instanceof String text) {
            return TEXT.escape(text);
        }
        return value instanceof Double number ? NumberOutput.toString(number, true) : value.toString();
    }
}
