// SPDX-License-Identifier: Apache-2.0
package io.couchflow.cli;

import io.couchflow.feed.Change;
import io.couchflow.feed.ChangePage;
import io.couchflow.feed.Position;
import io.couchflow.feed.Whereabouts;
import io.couchflow.tables.Catalog;
import io.couchflow.tables.ColumnRules;
import io.couchflow.tables.Document;
import io.couchflow.tables.Flattener;
import io.couchflow.tables.Route;
import io.couchflow.tables.Row;
import io.couchflow.tables.RowKey;
import io.couchflow.tables.Split;
import io.couchflow.tables.Table;
import io.couchflow.tables.TableNames;
import io.couchflow.tables.TableSettings;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.apache.kafka.common.config.AbstractConfig;
import org.jspecify.annotations.Nullable;

/** One database's tables in a SQLite file. A page's rows, catalog entries and checkpoint commit together. */
final class SqliteCopy implements AutoCloseable {
    private static final List<String> SHAPING_SETTINGS = List.of(
            TableSettings.SPLIT_FIELD, TableSettings.SPLIT_ID_PATTERN, TableSettings.COLUMNS, TableSettings.EXCLUDE);

    private final SqliteFile file;
    private final String database;
    private final Split split;
    private final ColumnRules rules;
    private final Checkpoint checkpoint;
    private final Catalog catalog;
    private final Flattener flattener;
    private final Whereabouts whereabouts;
    private final Map<Table, SqliteTable> writers = new HashMap<>();

    private SqliteCopy(SqliteFile file, String database, AbstractConfig config, boolean reset) throws SQLException {
        this.file = file;
        this.database = database;
        this.split = TableSettings.split(config);
        this.rules = TableSettings.columns(config);
        Map<String, String> shape = SHAPING_SETTINGS.stream()
                .collect(Collectors.toMap(
                        name -> name, name -> config.getString(name).replaceAll("\\s*([,:])\\s*", "$1")));
        this.checkpoint = new Checkpoint(file, database, shape, reset);
        SqliteCatalogLog log = new SqliteCatalogLog(file);
        if (reset) {
            log.drop(database);
        }
        this.catalog = new Catalog(log, TableNames.LOCAL);
        this.flattener = new Flattener(catalog, rules);
        this.whereabouts = new Whereabouts(catalog);
        for (Table table : catalog.tablesOf(database)) {
            writers.put(table, new SqliteTable(file, table, false));
        }
    }

    static SqliteCopy open(Path path, String database, AbstractConfig config, boolean reset) {
        SqliteFile file = new SqliteFile(path);
        try {
            return file.inTransaction(() -> new SqliteCopy(file, database, config, reset));
        } catch (RuntimeException e) {
            file.close();
            throw e;
        }
    }

    @Nullable
    Position position() {
        return checkpoint.position();
    }

    void write(ChangePage page) {
        if (page.changes().isEmpty() && page.to().equals(position())) {
            return;
        }
        file.inTransaction(() -> {
            checkpoint.save(page.to());
            if (split instanceof Split.None) {
                // Even an empty database gets its table.
                writer(catalog.table(Route.of(database, null)));
            }
            for (Change change : page.changes()) {
                write(change);
            }
            return page;
        });
    }

    private void write(Change change) throws SQLException {
        byte[] json = change.json();
        Document document = json == null ? null : Document.parse(json, change.id(), rules);
        if (document != null && document.isDeleted()) {
            return;
        }
        RowKey key = RowKey.of(change.id());
        Table table = json == null ? null : catalog.table(Route.of(database, split.valueOf(change.id(), json)));
        for (Table left : tablesLeft(change.id(), table)) {
            writer(left).delete(key.id());
        }
        if (table != null && document != null) {
            Row row = flattener.flatten(table, key, document);
            writer(table).upsert(row);
        }
    }

    private List<Table> tablesLeft(String id, @Nullable Table now) {
        if (split instanceof Split.ByField) {
            return whereabouts.move(database, id, now);
        }
        return now == null ? catalog.tablesOf(database) : List.of();
    }

    private SqliteTable writer(Table table) throws SQLException {
        SqliteTable writer = writers.get(table);
        if (writer == null) {
            writer = new SqliteTable(file, table, true);
            writers.put(table, writer);
        }
        return writer;
    }

    List<String> tableNames() {
        return catalog.tablesOf(database).stream().map(Table::name).sorted().toList();
    }

    /** Whether there are documents, and the split has had a value for none of them. */
    boolean splitsNothing() {
        List<Table> tables = catalog.tablesOf(database);
        return !(split instanceof Split.None)
                && tables.size() == 1
                && tables.get(0).route().value() == null;
    }

    long nulValues() {
        return flattener.nulValues();
    }

    @Override
    public void close() {
        file.close();
    }
}
