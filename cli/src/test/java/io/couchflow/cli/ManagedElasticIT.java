// SPDX-License-Identifier: Apache-2.0
package io.couchflow.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.couchflow.testkit.CouchDb;
import io.couchflow.testkit.Database;
import io.couchflow.testkit.Elasticsearch;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** The command under the limits of a hosted cluster, on a real node with security on. */
class ManagedElasticIT {
    private static final String PASSWORD = "secret-of-elastic";
    private static final List<String> WRITER = List.of("read", "write", "manage");

    private static final AtomicInteger NAMES = new AtomicInteger();

    @AutoClose
    private static Elasticsearch server;

    private final Database database = CouchDb.shared().createDatabase("managed" + NAMES.incrementAndGet(), 2);
    private final String orders = database.name() + "_order";

    private String address;
    private Map<String, String> environment = Map.of();

    @BeforeAll
    static void start() {
        server = Elasticsearch.startWithSecurity(
                Map.of(
                        "writer", role(List.of(), WRITER, "couchflow_*", "managed*"),
                        "reader", role(List.of(), List.of("read", "view_index_metadata"), "couchflow_*", "managed*"),
                        "templates", role(List.of("manage_index_templates"), WRITER, "couchflow_*", "managed*"),
                        "no-state", role(List.of(), WRITER, "managed*"),
                        "no-tables", role(List.of(), WRITER, "couchflow_*")),
                PASSWORD);
    }

    @BeforeEach
    void fill() {
        server.request("DELETE", "/couchflow_state?ignore_unavailable=true", null);
        database.put("{\"_id\":\"a\",\"type\":\"order\"}", "{\"_id\":\"b\",\"type\":\"order\"}");
    }

    @Test
    void rightsOnOurIndicesAloneAreEnoughAndOneNodeStaysGreen() {
        logInAs("writer");

        copyResumeRepairAndReset();

        JsonNode health = server.request("GET", "/_cluster/health/couchflow_state," + database.name() + "*", null);
        assertThat(health.path("status").asText()).isEqualTo("green");
        logInAs("reader");
        verify().succeeded();
    }

    @Test
    void serverlessTakesEveryRequestOnceItHasRefusedToPlaceTheState() throws IOException {
        environment = Map.of("ES_API_KEY", "templates:" + PASSWORD);
        try (ServerlessProxy serverless = new ServerlessProxy(server.url())) {
            address = serverless.url();

            copyResumeRepairAndReset();
            run("ddl", "--apply").succeeded();

            assertThat(serverless.refusals)
                    .containsExactly("Settings [index.auto_expand_replicas, index.number_of_shards] are not available");
        }
        assertThat(server.request("GET", "/_index_template/couchflow-*", null).path("index_templates"))
                .hasSize(1);
    }

    @Test
    void aMissingPrivilegeIsNamedAndCostsNoDocument() {
        logInAs("no-state");
        copy().failedWith("manage on couchflow_*");
        logInAs("no-tables");
        copy().failedWith("on the tables' indices");
        run("ddl", "--apply").failedWith("manage_index_templates");

        logInAs("writer");
        copy().succeeded();
        assertThat(server.documents(orders)).containsOnlyKeys("a", "b");
    }

    private void copyResumeRepairAndReset() {
        copy().succeeded();
        database.delete("a");
        database.put("{\"_id\":\"c\",\"type\":\"order\",\"n\":1}");
        copy().succeeded();
        assertThat(server.documents(orders)).containsOnlyKeys("b", "c");

        server.request("PUT", "/" + orders + "/_doc/stray", Map.of("_rev", "1-a"));
        verify("--repair");
        assertThat(server.documents(orders)).containsOnlyKeys("b", "c");
        assertThat(run("schema", "--db", database.name()).out()).contains("2 rows");

        copy("--reset").succeeded();
        verify().succeeded();
    }

    private Run copy(String... more) {
        return onDatabase(Stream.concat(Stream.of("--once", "--split", "type"), Stream.of(more)));
    }

    private Run verify(String... more) {
        return onDatabase(Stream.concat(Stream.of("verify"), Stream.of(more)));
    }

    private Run onDatabase(Stream<String> words) {
        Stream<String> source = Stream.of("--url", CouchDb.shared().urlWithCredentials(), "--db", database.name());
        return run(Stream.concat(words, source).toArray(String[]::new));
    }

    private Run run(String... words) {
        return Run.with(
                environment,
                Stream.concat(Stream.of(words), Stream.of("--output", address)).toArray(String[]::new));
    }

    private void logInAs(String user) {
        address = server.url().replace("//", "//" + user + ":" + PASSWORD + "@");
    }

    private static Map<String, Object> role(List<String> cluster, List<String> privileges, String... indices) {
        return Map.of("cluster", cluster, "indices", List.of(Map.of("names", indices, "privileges", privileges)));
    }
}
