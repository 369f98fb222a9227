// SPDX-License-Identifier: Apache-2.0
package io.couchflow.demo;

import io.couchflow.testkit.Database;
import io.couchflow.testkit.SampleDocuments;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;

/** A database that keeps changing: orders come in as drafts, are placed, are paid, and some are cancelled. */
final class Shop {
    private static final int DOCUMENTS = 2000;
    private static final int MOST_PER_TRADE = 20;
    /** So that the demo can be left running. */
    private static final int ORDERS_KEPT = 5000;

    private final Database database;
    private final Random random = new Random(1);
    private final Deque<Integer> paid = new ArrayDeque<>();
    private List<Integer> drafts = List.of();
    private List<Integer> placed = List.of();
    private int next = DOCUMENTS;
    private long changes;

    Shop(Database database) {
        this.database = database;
        SampleDocuments.SHOP.load(database, DOCUMENTS, 1);
    }

    /** Takes each order one stage further. */
    void trade() {
        List<String> written = new ArrayList<>();
        List<Integer> gone = new ArrayList<>();
        for (int order : placed) {
            if (random.nextInt(5) == 0) {
                gone.add(order);
            } else {
                written.add(document(order, "order", true));
                paid.add(order);
            }
        }
        while (paid.size() > ORDERS_KEPT) {
            gone.add(paid.remove());
        }
        placed = drafts;
        placed.forEach(order -> written.add(document(order, "order", false)));
        drafts = IntStream.range(next, next + 1 + random.nextInt(MOST_PER_TRADE))
                .boxed()
                .toList();
        next += drafts.size();
        drafts.forEach(order -> written.add(document(order, "draft", false)));
        database.put(written);
        database.delete(gone.stream().map(order -> "order:" + order).toArray(String[]::new));
        changes += written.size() + gone.size();
    }

    /** They may have been deleted by hand. */
    void forgetOrders() {
        drafts = List.of();
        placed = List.of();
        paid.clear();
    }

    /** Counts both sides. The tables may be a moment behind. */
    String compareWith(Connection tables) throws SQLException {
        long rows = 0;
        try (Statement statement = tables.createStatement();
                ResultSet names =
                        tables.getMetaData().getTables(null, "public", "couch_shop%", new String[] {"TABLE"})) {
            while (names.next()) {
                try (ResultSet count = statement.executeQuery(
                        "SELECT count(*) FROM " + statement.enquoteIdentifier(names.getString("TABLE_NAME"), true))) {
                    count.next();
                    rows += count.getLong(1);
                }
            }
        }
        return "After %d changes, CouchDB has %d documents and PostgreSQL %d rows."
                .formatted(changes, database.documents().size(), rows);
    }

    private static String document(int order, String type, boolean paid) {
        return "{\"_id\":\"order:%d\",\"type\":\"%s\",\"customerId\":\"user:%d\",\"total\":%d,\"paid\":%b}"
                .formatted(order, type, order % (DOCUMENTS / 10) * 10, order % 97 + 3, paid);
    }
}
