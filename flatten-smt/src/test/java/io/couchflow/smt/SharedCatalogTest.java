// SPDX-License-Identifier: Apache-2.0
package io.couchflow.smt;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Lists;
import io.couchflow.testkit.Kafka;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.apache.kafka.connect.data.Field;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.sink.SinkRecord;
import org.junit.jupiter.api.Test;

/** Several transforms on one catalog topic of a real broker. */
class SharedCatalogTest {
    private final Map<String, String> settings = Map.of(
            "catalog.bootstrap.servers",
            Kafka.shared().bootstrapServers(),
            "catalog.topic",
            "catalog-" + UUID.randomUUID());

    private FlattenDocument<SinkRecord> task() {
        FlattenDocument<SinkRecord> transform = new FlattenDocument<>();
        transform.configure(settings);
        return transform;
    }

    private static Schema apply(FlattenDocument<SinkRecord> task, int partition, long offset, String json) {
        return task.apply(new SinkRecord("shop", partition, null, "a", null, json.replace('\'', '"'), offset))
                .valueSchema();
    }

    @Test
    void aTaskThatGetsAPartitionBackKnowsTheColumnsFilledMeanwhile() {
        try (var first = task();
                var second = task()) {
            Schema before = apply(first, 0, 0, "{'x':1}");
            assertThat(apply(first, 0, 1, "{}")).isSameAs(before);

            apply(second, 0, 2, "{'x':1,'phone':'555'}");
            assertThat(apply(first, 0, 3, "{'x':1}").field("phone")).isNotNull();

            apply(second, 1, 0, "{'fax':'555'}");
            assertThat(apply(first, 1, 1, "{'x':1}").field("fax")).isNotNull();
        }
    }

    @Test
    void tasksThatClaimAtOnceAgreeOnEveryColumn() throws Exception {
        List<String> values = List.of("1", "'text'", "true");
        ExecutorService threads = Executors.newFixedThreadPool(values.size());
        List<Callable<Schema>> claims = Lists.transform(values, value -> () -> {
            try (var task = task()) {
                Schema schema = null;
                for (int i = 0; i < 20; i++) {
                    schema = apply(task, 0, i, "{'f" + i + "':" + value + ",'F" + i + "':" + value + "}");
                }
                return schema;
            }
        });
        List<Future<Schema>> seen = threads.invokeAll(claims);
        threads.shutdown();
        try (var later = task()) {
            List<Field> all = apply(later, 0, 0, "{}").fields();
            assertThat(all).hasSize(2 + 20 * 2 * values.size());
            for (Future<Schema> schema : seen) {
                assertThat(all).startsWith(schema.get().fields().toArray(Field[]::new));
            }
        }
    }
}
