// SPDX-License-Identifier: Apache-2.0
package io.couchflow.couchbase.source;

import static io.couchflow.couchbase.source.Copy.ids;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.couchbase.client.java.Collection;
import com.couchbase.client.java.kv.MutateInOptions;
import com.couchbase.client.java.kv.MutateInSpec;
import com.couchbase.client.java.kv.StoreSemantics;
import io.couchflow.couchbase.connection.Connection;
import io.couchflow.couchbase.connection.ConnectionSettings;
import io.couchflow.couchbase.connection.Keyspace;
import io.couchflow.feed.Change;
import io.couchflow.feed.Source;
import io.couchflow.feed.TaskAssignment;
import io.couchflow.testkit.CouchbaseServer;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.config.AbstractConfig;
import org.junit.jupiter.api.Test;

/** The query feed's SQL++ on a real server, over an index and documents of the form that Sync Gateway gives them. */
class SourceOnServerIT {
    private static final String INDEX = """
            CREATE INDEX sg_allDocs_x1 ON `shop` (META().xattrs._sync.`sequence`, META().xattrs._sync.rev,
              META().xattrs._sync.flags, META().xattrs._sync.deleted)
            WHERE META().id NOT LIKE '\\\\_sync:%' WITH {"retain_deleted_xattr": true}""";

    @Test
    void documentsAndDeletesComeFromTheIndex() throws Exception {
        assumeTrue(CouchbaseServer.isAvailable(), "Couchbase Server needs Docker");
        try (CouchbaseServer server = CouchbaseServer.start()) {
            Map<String, String> settings = GatewayFixture.with(new HashMap<>(server.settings()), "feed", "query");
            AbstractConfig config = new AbstractConfig(SyncGatewaySourceConnector.definition(), settings, false);
            Copy copy = new Copy();
            try (Connection connection = Connection.open(new ConnectionSettings(config));
                    Source source = new QuerySource(new QuerySettings(config), TaskAssignment.ALL, copy.messages)) {
                Collection collection = connection.collection(Keyspace.of(CouchbaseServer.BUCKET, ""));
                write(collection, "a", Map.of("sequence", 1, "rev", "1-a"));
                write(collection, "_sync:user:ann", Map.of("sequence", 2, "rev", "1-u"));
                write(collection, "b", Map.of("sequence", 3, "rev", Map.of("rev", "2-b"), "flags", 1));
                connection.cluster().query(INDEX);
                collection.remove("b");

                await().atMost(Duration.ofMinutes(2))
                        .untilAsserted(() ->
                                assertThat(ConnectorTest.problems(settings)).isEmpty());
                List<Change> changes = copy.drain(source.feed(CouchbaseServer.BUCKET, null), 10);

                assertThat(ids(changes)).containsExactly("a", "-b");
                assertThat(Copy.text(changes.get(0))).isEqualTo("{\"name\":\"Zoë\",\"_id\":\"a\",\"_rev\":\"1-a\"}");
            }
        }
    }

    private static void write(Collection collection, String id, Map<String, Object> sync) {
        collection.mutateIn(
                id,
                List.of(MutateInSpec.upsert("_sync", sync).xattr(), MutateInSpec.upsert("name", "Zoë")),
                MutateInOptions.mutateInOptions().storeSemantics(StoreSemantics.UPSERT));
    }
}
