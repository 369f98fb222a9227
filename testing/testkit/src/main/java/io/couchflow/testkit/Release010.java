// SPDX-License-Identifier: Apache-2.0
package io.couchflow.testkit;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.base.Suppliers;
import com.google.common.io.Resources;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Supplier;

/** What release 0.1.0 stored, and the database that it came from. The README beside the files says how they were made. */
public final class Release010 {
    private static final String NAME = "released";
    private static final String RANGE = "00000000-ffffffff";
    /** When the database was created. CouchDB reports it as {@code instance_start_time}. */
    private static final String SHARD_SUFFIX = ".1799079655";

    private static final Supplier<Database> SOURCE = Suppliers.memoize(Release010::restoreSource);

    private Release010() {}

    /** On the shared server, three changes ahead of the stored positions. Do not write to it. */
    public static Database source() {
        return SOURCE.get();
    }

    private static Database restoreSource() {
        CouchDb couch = CouchDb.shared();
        copy(NAME + ".couch", couch.dataFolder().resolve("shards/" + RANGE + "/" + NAME + SHARD_SUFFIX + ".couch"));
        String node = couch.request("GET", "/_node/_local", null).path("name").asText();
        couch.request(
                "PUT",
                "/_node/_local/_dbs/" + NAME,
                Map.of(
                        "shard_suffix", SHARD_SUFFIX.chars().toArray(),
                        "changelog", List.of(List.of("add", RANGE, node)),
                        "by_node", Map.of(node, List.of(RANGE)),
                        "by_range", Map.of(RANGE, List.of(node)),
                        "props", Map.of()));
        return couch.database(NAME);
    }

    @CanIgnoreReturnValue
    public static Path copy(String file, Path to) {
        try {
            Files.createDirectories(requireNonNull(to.getParent()));
            return Files.write(to, bytes(file));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    public static String text(String file) {
        return new String(bytes(file), UTF_8);
    }

    private static byte[] bytes(String file) {
        try {
            return Resources.toByteArray(Resources.getResource(Release010.class, "release-0.1.0/" + file));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Loads a dump into an empty database of the shared PostgreSQL. */
    public static void restorePostgresql(String file, String jdbcUrl) throws SQLException {
        try (Connection connection = Postgres.shared().connect(jdbcUrl);
                Statement statement = connection.createStatement()) {
            // Without psql's own commands, and a setting that servers before 17 lack.
            statement.execute(text(file).replaceAll("(?m)^(\\\\|SET transaction_timeout).*", ""));
        }
    }

    /** Replaces the server's state index too. */
    public static void restoreElasticsearch(Elasticsearch server) {
        TestJson.parse(text("elasticsearch.json")).properties().forEach(index -> {
            String path = "/" + index.getKey();
            ObjectNode definition = (ObjectNode) index.getValue();
            JsonNode documents = definition.remove("documents");
            server.request("DELETE", path + "?ignore_unavailable=true", null);
            server.request("PUT", path, definition);
            documents
                    .properties()
                    .forEach(each -> server.request("PUT", path + "/_doc/" + each.getKey(), each.getValue()));
        });
    }

    /** The names of the columns of each table and view that begins so, in their order. */
    public static Map<String, List<String>> columns(Connection connection, String prefix) throws SQLException {
        Map<String, List<String>> columns = new TreeMap<>();
        try (ResultSet result = connection.getMetaData().getColumns(null, null, prefix + "%", "%")) {
            while (result.next()) {
                columns.computeIfAbsent(result.getString("TABLE_NAME"), table -> new ArrayList<>())
                        .add(result.getString("COLUMN_NAME"));
            }
        }
        return columns;
    }
}
