// SPDX-License-Identifier: Apache-2.0
package io.couchflow.couchbase.sink;

import static io.couchflow.testkit.SinkTaskDriver.TIMESTAMP;
import static io.couchflow.testkit.SinkTaskDriver.properties;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.couchbase.client.java.Collection;
import com.couchbase.client.java.kv.GetOptions;
import com.couchbase.client.java.kv.GetResult;
import com.couchbase.client.java.manager.collection.CollectionManager;
import io.couchflow.couchbase.connection.Connection;
import io.couchflow.couchbase.connection.Keyspace;
import io.couchflow.testkit.CouchbaseServer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What the mock lacks, against Couchbase Server in Docker. */
class SinkOnServerIT {
    private static CouchbaseServer server;
    private static Connection connection;

    @BeforeAll
    static void start() {
        assumeTrue(CouchbaseServer.isAvailable(), "Couchbase Server needs Docker");
        server = CouchbaseServer.start();
        connection = Connection.open(new CouchbaseSinkSettings(server.settings()).connection());
    }

    @AfterAll
    static void stop() {
        if (server != null) {
            connection.close();
            server.close();
        }
    }

    @Test
    void aTopicGoesToItsCollection() {
        CollectionManager collections =
                connection.cluster().bucket(CouchbaseServer.BUCKET).collections();
        collections.createScope("sales");
        collections.createCollection("sales", "orders");
        write("1", "couchbase.collection=sales.${topic}");

        assertThat(collection("sales.orders").get("a").contentAs(Integer.class)).isEqualTo(1);
    }

    @Test
    void aMissingCollectionIsNamed() {
        CouchbaseSinkSettings settings =
                new CouchbaseSinkSettings(properties(server.settings(), "couchbase.collection=no.such"));
        assertThat(new CouchbaseSinkValidator(settings).online()).containsOnlyKeys("couchbase.collection");
    }

    @Test
    void anExpiryPast2038IsStoredAndThenKept() {
        write("1", "ttl=1h", "ttl.origin.timestamp=true");
        write("2", "ttl=keep");

        GetResult stored = collection("").get("a", GetOptions.getOptions().withExpiry(true));
        assertThat(stored.contentAs(Integer.class)).isEqualTo(2);
        assertThat(stored.expiryTime()).contains(Instant.ofEpochMilli(TIMESTAMP).plusSeconds(3600));
    }

    @ParameterizedTest
    @CsvSource({"majority, 3", "majority_and_persist_to_active, 4", "persist_to_majority, 5"})
    void aDurableWriteIsAcknowledged(String level, int value) {
        write(Integer.toString(value), "couchbase.durability=" + level);
        assertThat(collection("").get("a").contentAs(Integer.class)).isEqualTo(value);
    }

    @Test
    void writesOverTls(@TempDir Path folder) throws IOException {
        Path authority = Files.writeString(folder.resolve("ca.pem"), server.authorityPem());
        // The node's certificate names its address inside Docker.
        write(
                "6",
                "couchbase.connection.string=" + server.tlsConnectionString(),
                "couchbase.tls.ca.file=" + authority,
                "couchbase.tls.verify.hostname=false");
        assertThat(collection("").get("a").contentAs(Integer.class)).isEqualTo(6);
    }

    private static void write(String value, String... settings) {
        try (Sink sink = new Sink(server.settings(), settings)) {
            sink.write("a", value);
        }
    }

    private static Collection collection(String name) {
        return connection.collection(Keyspace.of(CouchbaseServer.BUCKET, name));
    }
}
