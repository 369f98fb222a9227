// SPDX-License-Identifier: Apache-2.0
package io.couchflow.copy.sql;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import com.google.common.base.Strings;
import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import io.couchflow.sql.SqlDatabase;
import io.couchflow.sql.SqlSession;
import io.couchflow.sql.Upsert;
import io.couchflow.tables.catalog.Column;
import io.couchflow.tables.catalog.Identifiers;
import io.couchflow.tables.catalog.Kind;
import io.couchflow.tables.catalog.Table;
import io.couchflow.tables.flatten.Document;
import io.couchflow.tables.flatten.Flattener;
import io.couchflow.tables.flatten.Redactor;
import io.couchflow.tables.flatten.Row;
import io.couchflow.tables.flatten.RowDocument;
import io.couchflow.tables.flatten.RowKey;
import io.couchflow.tables.flatten.StoredValues;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Carries through a reload the values that the source cannot give again: those of a history, of deleted documents'
 * rows, and of other databases in a shared table. Each row is set aside as a document before the columns change, and
 * flattened again afterwards. Current rows go the same way, since their documents may have changed or gone meanwhile.
 *
 * @param database the one that is being reloaded
 */
record KeptValues(SqlSession session, Table table, String database) {
    /** It has rows only while a reload begins, and after a kill until the next run. */
    private static final String STASH = "couchflow_reload";

    private static final String OWN = " WHERE of_table = ? AND of_database = ?";
    private static final int ROWS_PER_BATCH = 200;

    /** @param validFrom a version's start, or nothing for a row of the table itself */
    private record Kept(String id, String validFrom, String rev, String database, String document) {}

    /** Call it outside a transaction, before {@link #setAside}. */
    static void prepare(SqlSession session) {
        String text = " " + session.database().type(Kind.TEXT);
        session.ensureTable(
                STASH,
                "of_table CHAR(16), of_database CHAR(16), n BIGINT, id" + text + ", valid_from" + text + ", rev" + text
                        + ", db" + text + ", document" + text + ", PRIMARY KEY (of_table, of_database, n)");
    }

    /** Forgets what is set aside for tables that are being dropped. */
    static void forget(SqlSession session, List<Table> tables) {
        if (!tables.isEmpty() && !session.columnsOf(STASH).isEmpty()) {
            tables.forEach(table ->
                    session.update("DELETE FROM " + STASH + " WHERE of_table = ?", Identifiers.hash(table.name(), 16)));
        }
    }

    boolean isSetAside() {
        return !session.columnsOf(STASH).isEmpty()
                && session.exists("SELECT 1 FROM " + STASH + OWN + " LIMIT 1", key());
    }

    /**
     * Call it in a transaction. What an unfinished reload has set aside may be gone from the table, and is only redacted.
     *
     * @param everyDatabase whether the rows of the other databases in the table are taken too. They are not redacted.
     */
    void setAside(Redactor redactor, boolean everyDatabase) {
        long[] count = {0};
        Consumer<List<Kept>> store = rows -> {
            List<Object[]> values = new ArrayList<>();
            for (Kept row : rows) {
                byte[] json = row.document().getBytes(UTF_8);
                String document = new String(
                        row.database().equals(database) ? redactor.apply(documentId(row, json), json) : json, UTF_8);
                values.add(key(count[0]++, row.id(), row.validFrom(), row.rev(), row.database(), document));
            }
            session.update(
                    "DELETE FROM " + STASH + OWN + " AND n >= ? AND n < ?", key(count[0] - rows.size(), count[0]));
            session.write(connection -> {
                try (PreparedStatement insert =
                        connection.prepareStatement("INSERT INTO " + STASH + " VALUES " + SqlSession.placeholders(8))) {
                    for (Object[] row : values) {
                        SqlSession.bind(insert, row).addBatch();
                    }
                    return insert.executeBatch();
                }
            });
        };
        if (isSetAside()) {
            forEachBatch(store);
            return;
        }
        read(table.name(), "NULL", everyDatabase, store);
        String history = table.history();
        if (history != null && !session.columnsOf(history).isEmpty()) {
            read(history, session.database().select(Column.VALID_FROM, Kind.TIMESTAMP), everyDatabase, store);
        }
    }

    /** It differs from the row's in a shared table, and where that is altered. */
    private static String documentId(Kept kept, byte[] json) {
        return requireNonNullElse(Document.identify(json, null).id(), kept.id());
    }

    private void read(String name, String validFrom, boolean everyDatabase, Consumer<List<Kept>> store) {
        SqlDatabase sql = session.database();
        Column shared = table.column(Column.Role.DATABASE);
        boolean filters = shared != null && !everyDatabase;
        String from = " FROM " + sql.quote(name) + " WHERE "
                + (filters ? sql.quote(Column.Role.DATABASE.columnName) + " = ?" : "'' <> ?") + " AND id > ?";
        String columns = table.columns().stream()
                .map(column -> ", " + sql.select(column.name(), column.kind()))
                .collect(joining());
        for (String last = ""; ; ) {
            String after = last;
            Set<String> ids = session.values(
                    "SELECT DISTINCT id" + from + " ORDER BY id LIMIT " + ROWS_PER_BATCH, database, after);
            if (ids.isEmpty()) {
                return;
            }
            last = requireNonNull(Iterables.getLast(ids));
            List<Kept> rows = new ArrayList<>();
            session.stream(
                    "SELECT id, rev, " + validFrom + columns + from + " AND id <= ?",
                    List.of(database, after, last),
                    row -> rows.add(kept(row)));
            store.accept(rows);
        }
    }

    private Kept kept(ResultSet row) throws SQLException {
        List<@Nullable Object> values = SqlReader.values(row, 4, table);
        Column fullId = table.column(Column.Role.FULL_ID);
        String id = row.getString(1);
        String full = fullId == null ? id : Objects.toString(values.get(fullId.position()), id);
        RowKey key = table.column(Column.Role.DATABASE) == null ? RowKey.of(full) : RowKey.ofShared(full);
        String rev = Strings.nullToEmpty(row.getString(2));
        return new Kept(
                id,
                Strings.nullToEmpty(row.getString(3)),
                rev,
                Objects.toString(key.database(), database),
                new String(RowDocument.of(table, key.documentId(), rev, values), UTF_8));
    }

    /**
     * Writes the rows back, and then lets go of them.
     *
     * @param flattener one that redacts nothing
     * @param ensureColumns makes the columns that it has claimed
     */
    void restore(Flattener flattener, Runnable ensureColumns) {
        SqlClock clock = new SqlClock(session);
        clock.ensure();
        forEachBatch(batch -> {
            Map<Kept, Row> rows = new LinkedHashMap<>();
            for (Kept kept : batch) {
                byte[] json = kept.document().getBytes(UTF_8);
                RowKey key = RowKey.of(documentId(kept, json));
                rows.put(kept, requireNonNull(flattener.flatten(table, key, json)));
            }
            ensureColumns.run();
            session.write(() -> {
                Instant now = clock.next();
                update(
                        table.name(),
                        Maps.filterKeys(rows, kept -> kept.validFrom().isEmpty()),
                        now);
                Optional.ofNullable(table.history())
                        .ifPresent(history -> update(
                                history,
                                Maps.filterKeys(rows, kept -> !kept.validFrom().isEmpty()),
                                null));
            });
        });
        session.update("DELETE FROM " + STASH + OWN, key());
    }

    /** @param now null for a history, whose versions keep their times */
    private void update(String name, Map<Kept, Row> rows, @Nullable Instant now) {
        Set<Column.Role> roles = EnumSet.of(Column.Role.FIELD, Column.Role.EXTRA, Column.Role.RAW);
        if (now != null) {
            roles.add(Column.Role.SYNCED_AT);
            rows.values().forEach(row -> row.stamp(now));
        }
        List<Column> columns = table.columns().stream()
                .filter(column -> roles.contains(column.role()))
                .toList();
        // The revision guards a row that another database's run has written since.
        Map<List<Object>, Row> byKey = new LinkedHashMap<>();
        rows.forEach((kept, row) -> byKey.put(
                now != null
                        ? List.of(kept.id(), kept.rev())
                        : List.of(
                                kept.id(),
                                kept.rev(),
                                requireNonNull(StoredValues.parse(Kind.TIMESTAMP, kept.validFrom()))),
                row));
        new Upsert(session, table)
                .update(
                        name,
                        columns,
                        "id = ? AND coalesce(rev, '') = ?" + (now != null ? "" : " AND " + Column.VALID_FROM + " = ?"),
                        byKey);
    }

    private void forEachBatch(Consumer<List<Kept>> action) {
        for (long first = 0; ; first += ROWS_PER_BATCH) {
            List<Kept> batch = session
                    .query(
                            "SELECT id, valid_from, rev, db, document FROM " + STASH + OWN
                                    + " AND n >= ? AND n < ? ORDER BY n",
                            key(first, first + ROWS_PER_BATCH))
                    .stream()
                    .map(row -> new Kept(row.get(0), row.get(1), row.get(2), row.get(3), row.get(4)))
                    .toList();
            if (batch.isEmpty()) {
                return;
            }
            action.accept(batch);
        }
    }

    /** The parameters of {@link #OWN}, and further ones. */
    private Object[] key(Object... more) {
        return Lists.asList(Identifiers.hash(table.name(), 16), Identifiers.hash(database, 16), more)
                .toArray();
    }
}
