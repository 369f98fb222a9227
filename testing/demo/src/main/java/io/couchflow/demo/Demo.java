// SPDX-License-Identifier: Apache-2.0
package io.couchflow.demo;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import io.couchflow.cli.Main;
import io.couchflow.cli.console.Console;
import io.couchflow.testkit.CouchDb;
import io.couchflow.testkit.Database;
import io.couchflow.testkit.SampleDocuments;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** {@code couchflow demo}: copies a real CouchDB into SQLite, changes it, and shows that the copy follows. */
public final class Demo {
    private static final int DOCUMENTS = 5000;

    private static final String USERS = "SELECT id, name, phone, address_city FROM shop_user WHERE id IN ('ana', 'bo')";
    private static final String DRAFTS = "SELECT id, total FROM shop_draft";
    private static final String ORDERS = """
            SELECT o.id, u.name, o.total
            FROM shop_order o JOIN shop_user u ON u.id = o.customerid
            WHERE u.id IN ('ana', 'bo') ORDER BY o.id""";

    private final PrintWriter out;
    private final CouchDb couch;
    private final Path file;

    private Demo(PrintWriter out, CouchDb couch, Path file) {
        this.out = out;
        this.couch = couch;
        this.file = file;
    }

    public static void main(String[] args) throws IOException, SQLException {
        PrintWriter out = new PrintWriter(System.out, true, UTF_8);
        List<String> options = Stream.of(args).skip(1).toList();
        if (options.equals(List.of("--connect"))) {
            System.exit(ConnectDemo.run(out));
        } else if (!options.isEmpty()) {
            out.println("Usage: couchflow demo [--connect]");
            out.println("Copies a CouchDB into SQLite, or with --connect through Kafka Connect into PostgreSQL.");
            System.exit(options.contains("--help") || options.contains("-h") ? 0 : 2);
        }
        Path folder = Files.createTempDirectory("couchflow-demo");
        folder.toFile().deleteOnExit();
        Stream.of("", "-wal", "-shm", "-lock")
                .forEach(suffix ->
                        folder.resolve("shop.sqlite" + suffix).toFile().deleteOnExit());
        out.println("Starting a CouchDB on loopback...");
        try (CouchDb couch = CouchDb.start()) {
            new Demo(out, couch, folder.resolve("shop.sqlite")).run();
        } catch (IllegalStateException e) {
            System.err.println("couchflow: " + e.getMessage());
            System.exit(1);
        }
        out.println("\nThe server and its data are gone again. For a database of your own, run:");
        out.println("  ./couchflow --url http://user:password@localhost:5984 --db NAME --split type");
    }

    private void run() throws SQLException {
        Database shop = couch.createDatabase("shop", 2);
        SampleDocuments.SHOP.load(shop, DOCUMENTS, 1);
        shop.put(
                "{\"_id\":\"ana\",\"type\":\"user\",\"name\":\"Ana\",\"phone\":\"555-0100\",\"address\":{\"city\":\"Recife\"}}",
                "{\"_id\":\"bo\",\"type\":\"user\",\"name\":\"Bo\",\"phone\":\"555-0199\",\"address\":{\"city\":\"Leeds\"}}",
                "{\"_id\":\"A1\",\"type\":\"order\",\"customerId\":\"ana\",\"total\":120}",
                "{\"_id\":\"B1\",\"type\":\"order\",\"customerId\":\"bo\",\"total\":9.5}",
                "{\"_id\":\"B2\",\"type\":\"draft\",\"customerId\":\"bo\",\"total\":42}");
        out.println("Loaded users, products, orders and a draft into the database shop.");
        sync();
        show("SELECT type, count(*) AS documents FROM (SELECT type FROM shop_user UNION ALL"
                + "\nSELECT type FROM shop_product UNION ALL SELECT type FROM shop_order) GROUP BY type");
        show(USERS);
        show(ORDERS);
        show(DRAFTS);

        out.println("\nNow, in CouchDB: Ana's phone is removed, and Bo's becomes a number.");
        out.println("The order A1 is deleted, and the draft B2 becomes an order.");
        shop.put(
                "{\"_id\":\"ana\",\"type\":\"user\",\"name\":\"Ana\",\"address\":{\"city\":\"Recife\"}}",
                "{\"_id\":\"bo\",\"type\":\"user\",\"name\":\"Bo\",\"phone\":5550199,\"address\":{\"city\":\"Leeds\"}}",
                "{\"_id\":\"B2\",\"type\":\"order\",\"customerId\":\"bo\",\"total\":42}");
        shop.delete("A1");
        sync();
        show(USERS.replace("phone", "phone, phone__number"));
        show(ORDERS);
        show(DRAFTS);
    }

    private void sync() {
        out.println("\n$ ./couchflow --url " + couch.url() + " --db shop --split type --once");
        String[] args = {
            "--url",
            couch.urlWithCredentials(),
            "--db",
            "shop",
            "--split",
            "type",
            "--once",
            "--output",
            file.toString()
        };
        // Its query to try is left out: the file does not outlive the demo.
        if (Main.run(new Console(new PrintWriter(new StringWriter()), out, System.getenv()), args) != 0) {
            throw new IllegalStateException("The copy failed.");
        }
    }

    private void show(String sql) throws SQLException {
        out.println("\nsqlite> " + sql.replace("\n", "\n   ...> "));
        try (Connection sqlite = DriverManager.getConnection("jdbc:sqlite:" + file);
                Statement statement = sqlite.createStatement();
                ResultSet rows = statement.executeQuery(sql)) {
            int columns = rows.getMetaData().getColumnCount();
            StringBuilder text = new StringBuilder();
            for (int i = 1; i <= columns; i++) {
                text.append(cell(rows.getMetaData().getColumnLabel(i)));
            }
            int count = 0;
            for (; rows.next(); count++) {
                text.append('\n');
                for (int i = 1; i <= columns; i++) {
                    text.append(cell(rows.getString(i)));
                }
            }
            text.toString().lines().forEach(line -> out.println(line.stripTrailing()));
            if (count == 0) {
                out.println("(no rows)");
            }
        }
    }

    private static String cell(@Nullable String value) {
        return String.format("%-15s", requireNonNullElse(value, "NULL"));
    }
}
