// SPDX-License-Identifier: Apache-2.0
package io.couchflow.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.couchflow.copy.elastic.ElasticDestination;
import io.couchflow.copy.elastic.SearchClient;
import io.couchflow.json.Json;
import io.couchflow.testkit.CouchDb;
import io.couchflow.testkit.Database;
import io.couchflow.testkit.Elasticsearch;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** A new database, and its copy in the shared Elasticsearch; or with {@code -Dopensearch}, in OpenSearch. */
final class SearchCopy {
    static final Elasticsearch SERVER =
            Boolean.getBoolean("opensearch") ? Elasticsearch.startOpenSearch() : Elasticsearch.shared();

    private static final ObjectMapper JSON = new ObjectMapper(Json.FACTORY.copy());

    final Database database;

    SearchCopy() {
        this(CouchDb.shared().createDatabase());
    }

    SearchCopy(Database database) {
        this.database = database;
    }

    String index() {
        return database.name();
    }

    List<String> arguments(String address, String... more) {
        return Stream.concat(
                        Stream.of("--url", CouchDb.shared().urlWithCredentials(), "--db", index(), "--output", address),
                        Stream.of(more))
                .toList();
    }

    Run once(String... more) {
        return onceThrough(SERVER.url(), more);
    }

    Run onceThrough(String address, String... more) {
        return Run.of(Stream.concat(arguments(address, more).stream(), Stream.of("--once"))
                .toArray(String[]::new));
    }

    List<String> indices() {
        try (SearchClient client = ElasticDestination.of(SERVER.url(), Map.of()).connect()) {
            return client.catalog().tablesOf(index()).stream()
                    .map(table -> ElasticDestination.indexOf(table.name()))
                    .toList();
        }
    }

    /** Each document is in one index, with all its content. */
    void assertExact() {
        Map<String, JsonNode> copied = new HashMap<>();
        for (String index : indices()) {
            SERVER.documents(index).forEach((key, stored) -> {
                String id = stored.path("id__full").asText(key);
                ObjectNode document = (ObjectNode)
                        (stored.has("_json") ? parse(stored.get("_json").asText()) : stored.deepCopy());
                document.remove("id__full");
                document.put("_id", id).set("_rev", stored.get("_rev"));
                assertThat(copied.put(id, document)).as("another copy of " + id).isNull();
            });
        }
        assertThat(copied).isEqualTo(database.documents());
    }

    static JsonNode parse(String json) {
        try {
            return JSON.readTree(json);
        } catch (JsonProcessingException e) {
            throw new IllegalArgumentException(e);
        }
    }
}
