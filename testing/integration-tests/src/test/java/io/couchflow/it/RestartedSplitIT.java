// SPDX-License-Identifier: Apache-2.0
package io.couchflow.it;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.couchflow.testkit.CouchDb;
import io.couchflow.testkit.Database;
import java.util.HashMap;
import java.util.Map;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The shipped source learns from its own topics where its documents were before a restart. */
class RestartedSplitIT {
    private static final int TYPES = 12;

    /** Each page of 1,000 first changes costs the tombstones that earn a turn of reading. One turn should do. */
    private static final int DOCUMENTS = 5000;

    @RegisterExtension
    final Deployment deployment = new Deployment();

    private final Database db = CouchDb.shared().createDatabase();

    @Test
    void aChangeOfTypeThenCostsOneTombstone() {
        write(0, DOCUMENTS, i -> "t" + i % TYPES);
        Map<String, String> config = deployment.couchDbSource(db);
        config.put("batch.size", "1000");
        String source = deployment.deploy(config);
        awaitEqual();
        deployment.stop(source);
        write(TYPES, DOCUMENTS, i -> "t" + i % TYPES);
        deployment.resume(source);
        awaitEqual();

        write(0, 1, i -> "t1");
        awaitEqual();
        assertThat(IntStream.range(0, TYPES)
                        .filter(type -> Topics.read(topic(type)).stream()
                                .anyMatch(record -> record.key().equals("d0") && record.value() == null)))
                .containsExactly(0);
    }

    private void write(int from, int to, IntFunction<String> type) {
        db.put(IntStream.range(from, to)
                .mapToObj(i -> "{\"_id\":\"d%d\",\"type\":\"%s\"}".formatted(i, type.apply(i)))
                .toList());
    }

    private String topic(int type) {
        return deployment.prefix + db.name() + "_t" + type;
    }

    private void awaitEqual() {
        Map<String, JsonNode> documents = db.documents();
        deployment.eventually(() -> {
            for (int type = 0; type < TYPES; type++) {
                String name = "t" + type;
                Map<String, String> expected = new HashMap<>();
                documents.forEach((id, json) -> expected.compute(
                        id, (same, none) -> json.path("type").asText().equals(name) ? json.toString() : null));
                assertThat(Topics.latest(topic(type))).isEqualTo(expected);
            }
        });
    }
}
