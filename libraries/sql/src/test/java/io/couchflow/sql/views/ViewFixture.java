// SPDX-License-Identifier: Apache-2.0
package io.couchflow.sql.views;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import io.couchflow.json.FieldPath;
import io.couchflow.sql.SqlDatabase;
import io.couchflow.sql.SqlSession;
import io.couchflow.sql.mysql.Mysql;
import io.couchflow.sql.postgresql.Postgresql;
import io.couchflow.sql.sqlite.Sqlite;
import io.couchflow.tables.TableSettings;
import io.couchflow.tables.catalog.Catalog;
import io.couchflow.tables.catalog.Column;
import io.couchflow.tables.catalog.MemoryCatalogLog;
import io.couchflow.tables.catalog.Route;
import io.couchflow.tables.catalog.Table;
import io.couchflow.tables.catalog.TableNames;
import io.couchflow.tables.flatten.ColumnRules;
import io.couchflow.tables.flatten.Document;
import io.couchflow.tables.flatten.Flattener;
import io.couchflow.tables.flatten.Row;
import io.couchflow.tables.flatten.RowKey;
import io.couchflow.tables.routing.Split;
import io.couchflow.testkit.Dialect;
import io.couchflow.testkit.MySql;
import io.couchflow.testkit.Postgres;
import io.couchflow.testkit.TestSqlServer;
import java.io.File;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.kafka.common.config.AbstractConfig;
import org.apache.kafka.common.config.ConfigDef;
import org.assertj.core.util.Files;

/** A database of its own on a real server, with the documents of the source "shop", split by type. */
final class ViewFixture implements AutoCloseable {
    static final Set<String> SOURCES = Set.of("shop");

    final List<String> log = new ArrayList<>();
    final Catalog catalog = new Catalog(new MemoryCatalogLog(log), TableNames.LOCAL);
    final Connection connection;
    final SqlSession session;
    private final Path folder = Files.newTemporaryFolder().toPath();
    private final SqlDatabase database;
    private final Dialect dialect;
    private final ColumnRules rules;
    private final Map<Table, Integer> written = new HashMap<>();
    ViewKeeper keeper;

    ViewFixture(Dialect dialect) throws SQLException {
        this(dialect, Map.of());
    }

    ViewFixture(Dialect dialect, Map<String, String> settings) throws SQLException {
        this.dialect = dialect;
        this.rules = TableSettings.columns(new AbstractConfig(
                TableSettings.defineColumns(new ConfigDef())
                        .define(TableSettings.DELETES, ConfigDef.Type.STRING, "", ConfigDef.Importance.LOW, ""),
                settings,
                false));
        if (dialect == Dialect.SQLITE) {
            this.database = new Sqlite(folder.resolve("views.sqlite"));
            this.session = new SqlSession(database);
            this.connection =
                    DriverManager.getConnection("jdbc:sqlite:" + folder.resolve("views.sqlite") + "?synchronous=OFF");
        } else {
            TestSqlServer server = dialect == Dialect.MYSQL ? MySql.shared() : Postgres.shared();
            String url = server.createDatabase();
            String address = server.withCredentials(url);
            this.database = dialect == Dialect.MYSQL ? Mysql.of(address, Map.of()) : Postgresql.of(address, Map.of());
            this.session = new SqlSession(database);
            this.connection = server.connect(url);
        }
        this.keeper = new ViewKeeper(session, Metaschema.NONE);
    }

    /** A new run, with these tables in its metaschema. Single quotes stand for double ones. */
    List<String> restart(String tables) throws SQLException {
        keeper = new ViewKeeper(session, metaschema(tables));
        return refresh();
    }

    static Metaschema metaschema(String tables) {
        return Metaschema.parse(("{'tables': {" + tables + "}}").replace('\'', '"'), "m.json");
    }

    List<String> refresh() throws SQLException {
        return keeper.refresh(catalog, catalog.sources());
    }

    List<String> mistakes() {
        return keeper.mistakes(catalog, catalog.sources());
    }

    /** Writes documents and refreshes the views. Single quotes stand for double ones. */
    void put(String... documents) throws SQLException {
        for (String document : documents) {
            write(claim("shop", null, document.replace('\'', '"')));
        }
        refresh();
    }

    /** Tells only the catalog, as FlattenDocument does before the sink has the row. */
    Row claim(String source, String database, String json) {
        byte[] bytes = json.getBytes(UTF_8);
        Document document = Document.identify(bytes, null);
        String type = new Split.ByField(FieldPath.parse("type")).valueOf(document.id(), bytes);
        return new Flattener(catalog, rules)
                .flatten(catalog.table(Route.of(source, type)), new RowKey(database, document.id()), bytes);
    }

    void write(Row row) throws SQLException {
        Table table = row.table();
        List<Column> columns = table.columns().subList(0, row.values().size());
        Integer known = written.put(table, columns.size());
        for (String sql : known == null
                ? List.of(database.createTable(table.name(), "", columns))
                : database.addColumns(table.name(), columns.subList(known, columns.size()))) {
            execute(sql);
        }
        String insert =
                "INSERT INTO " + database.quote(table.name()) + " VALUES (?, NULL" + ", ?".repeat(columns.size());
        try (PreparedStatement statement = connection.prepareStatement(insert + ")")) {
            statement.setString(1, row.id());
            for (int i = 0; i < columns.size(); i++) {
                Object value = row.values().get(i);
                boolean isTime = value instanceof Instant && dialect != Dialect.SQLITE;
                statement.setObject(
                        i + 2,
                        isTime ? ((Instant) value).atOffset(ZoneOffset.UTC).toLocalDateTime() : value);
            }
            statement.execute();
        }
    }

    /** Gives a table the key that the stock sinks' payloads give it. */
    void keyAsASink(String table) throws SQLException {
        if (dialect == Dialect.MYSQL) {
            execute("ALTER TABLE " + table + " MODIFY id VARBINARY(512) NOT NULL");
        }
    }

    /** Runs what {@code couchflow views --print} gives for these tables of a metaschema. */
    void applyPrinted(String tables) throws SQLException {
        for (String sql : ViewPlan.statements(catalog, SOURCES, database, metaschema(tables))) {
            execute(sql);
        }
    }

    void execute(String sql) throws SQLException {
        try (Statement statement = connection.createStatement()) {
            statement.execute(sql);
        }
    }

    /** Each row's values that are not NULL, in a form that does not depend on the driver. */
    List<Map<String, String>> values(String sql) throws SQLException {
        List<Map<String, String>> rows = new ArrayList<>();
        try (Statement statement = connection.createStatement();
                ResultSet result = statement.executeQuery(sql)) {
            while (result.next()) {
                Map<String, String> row = new LinkedHashMap<>();
                for (int i = 1; i <= result.getMetaData().getColumnCount(); i++) {
                    if (result.getObject(i) != null) {
                        row.put(result.getMetaData().getColumnLabel(i), text(result, i));
                    }
                }
                rows.add(row);
            }
        }
        return rows;
    }

    /** Each row as {@code name=value name=value}, without its NULLs. */
    List<String> rows(String sql) throws SQLException {
        return values(sql).stream()
                .map(row -> row.entrySet().stream().map(Object::toString).collect(joining(" ")))
                .toList();
    }

    List<String> columns(String view) throws SQLException {
        return List.copyOf(database.views(session).columns(view));
    }

    Set<String> views() throws SQLException {
        return database.views(session).stamps().keySet();
    }

    static String text(double number) {
        return BigDecimal.valueOf(number).stripTrailingZeros().toPlainString();
    }

    private static String text(ResultSet result, int column) throws SQLException {
        Object value = result.getObject(column);
        if (value instanceof Boolean bool) {
            return bool ? "1" : "0";
        } else if (value instanceof Double number) {
            return text(number);
        } else if (value instanceof java.sql.Timestamp time) {
            return DateTimeFormatter.ofPattern("uuuu-MM-dd'T'HH:mm:ss.SSS'Z'").format(time.toLocalDateTime());
        }
        String text = result.getString(column);
        return text.matches("(?s)[\\[{].*") ? text.replace(", ", ",").replace("\": ", "\":") : text;
    }

    @Override
    public void close() throws SQLException {
        connection.close();
        session.close();
        Stream.of(folder.toFile().listFiles()).forEach(File::delete);
        folder.toFile().delete();
    }
}
