// SPDX-License-Identifier: Apache-2.0
package io.couchflow.it;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.couchflow.smt.FlattenDocument;
import io.couchflow.testkit.StockPlugins;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.config.AbstractConfig;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.connect.errors.DataException;
import org.apache.kafka.connect.sink.SinkRecord;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** The shipped payload's transform, measured with Google's own message classes. Google's sink is never started. */
class PubSubLimitIT {
    private static final int LIMIT = 10_000_000;

    @AutoClose
    private final FlattenDocument<SinkRecord> transform = new FlattenDocument<>();

    @BeforeEach
    void configure() {
        transform.configure(new AbstractConfig(new ConfigDef(), Project.config("pubsub-sink"), false)
                .originalsWithPrefix("transforms.flatten."));
    }

    @Test
    void aDocumentThatPassesTheLimitOnceItIsEscapedIsRefusedByName() {
        assertThatThrownBy(() -> message("quotes", "\\\"".repeat(LIMIT / 4)))
                .isInstanceOf(DataException.class)
                .hasMessageContainingAll("\"quotes\"", "Pub/Sub");
    }

    @Test
    void theLargestMessageFitsInOneRequestWithTheLongestKeyAndTopic() throws Exception {
        String id = "k".repeat(512);
        int room = LIMIT - 2000 - ((byte[]) message(id, "").value()).length;
        assertThatThrownBy(() -> message(id, "x".repeat(room + 1))).isInstanceOf(DataException.class);
        SinkRecord largest = message(id, "x".repeat(room));

        try (Definitions google = new Definitions(List.of(StockPlugins.pubSub()))) {
            Object data = google.load("com.google.protobuf.ByteString")
                    .getMethod("copyFrom", byte[].class)
                    .invoke(null, largest.value());
            Class<?> messages = google.load("com.google.pubsub.v1.PubsubMessage");
            Object message = messages.getMethod("newBuilder").invoke(null);
            call(message, "setData", google.load("com.google.protobuf.ByteString"), data);
            call(message, "putAllAttributes", Map.class, Map.of("key", largest.key()));
            Object request = google.load("com.google.pubsub.v1.PublishRequest")
                    .getMethod("newBuilder")
                    .invoke(null);
            call(request, "setTopic", String.class, "projects/" + "p".repeat(30) + "/topics/" + "t".repeat(255));
            call(request, "addMessages", messages, get(message, "build"));

            assertThat((Integer) get(get(request, "build"), "getSerializedSize"))
                    .isBetween(LIMIT - 2000, LIMIT);
        }
    }

    private SinkRecord message(String id, String text) {
        byte[] json = ("{\"text\":\"" + text + "\"}").getBytes(UTF_8);
        return transform.apply(new SinkRecord("shop", 0, null, id, null, json, 0));
    }

    private static void call(Object builder, String method, Class<?> type, Object value) throws Exception {
        builder.getClass().getMethod(method, type).invoke(builder, value);
    }

    private static Object get(Object from, String method) throws Exception {
        return from.getClass().getMethod(method).invoke(from);
    }
}
