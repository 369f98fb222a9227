// SPDX-License-Identifier: Apache-2.0
package io.couchflow.testkit;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.List;
import java.util.Map;

/** The endpoints of one keyspace of a {@link FakeGateway}. */
record FakeCollection(FakeBucket bucket, Map<String, FakeBucket.Document> documents, FakeRequest request) {
    static FakeAnswer answer(FakeBucket bucket, FakeRequest request) {
        Map<String, FakeBucket.Document> documents = bucket.keyspaces.get(request.keyspace());
        if (documents == null) {
            return FakeAnswer.error(404, "not_found", "keyspace " + request.keyspace() + " not found");
        }
        if (!bucket.online) {
            return FakeAnswer.error(503, "Service Unavailable", "DB is currently under maintenance");
        }
        FakeCollection collection = new FakeCollection(bucket, documents, request);
        return switch (request.method() + " " + request.endpoint()) {
            case "GET _changes" ->
                FakeAnswer.ok(new FakeChanges(bucket, documents, request.admin(), request.query()).answer());
            case "POST _bulk_docs" ->
                FakeAnswer.ok(request.body()
                        .path("docs")
                        .valueStream()
                        .map(collection::write)
                        .toList());
            case "POST _purge" -> {
                request.body().fieldNames().forEachRemaining(documents::remove);
                yield FakeAnswer.ok(Map.of());
            }
            case "POST _bulk_get" -> collection.bulkGet();
            case "POST _all_docs" -> collection.allDocs();
            default -> FakeAnswer.error(404, "not_found", "unknown URL");
        };
    }

    private Map<String, String> write(JsonNode body) {
        long seq = body.has("late") ? body.path("late").asLong() : ++bucket.counter;
        bucket.skipped.remove(seq);
        return Map.of(
                "id",
                body.path("_id").asText(),
                "rev",
                bucket.write(documents, (ObjectNode) body, seq).rev());
    }

    private FakeAnswer bulkGet() {
        StringBuilder parts = new StringBuilder();
        for (String id : request.body().findValuesAsText("id")) {
            int status = status(id);
            String reason = status == 403 ? "forbidden" : documents.containsKey(id) ? "deleted" : "missing";
            parts.append("--part\r\nContent-Type: application/json")
                    .append(status == 200 ? "\r\n\r\n" : "; error=\"true\"\r\n\r\n")
                    .append(TestJson.write(
                            status == 200 ? current(id).body() : Map.of("id", id, "status", status, "reason", reason)))
                    .append("\r\n");
        }
        return new FakeAnswer(200, "multipart/mixed; boundary=\"part\"", parts + "--part--\r\n");
    }

    private FakeAnswer allDocs() {
        if (!request.admin() && bucket.config.path("disable_public_all_docs").asBoolean()) {
            return FakeAnswer.error(403, "Forbidden", "public access to _all_docs is disabled for this database");
        }
        return FakeAnswer.ok(Map.of(
                "rows",
                request.body()
                        .path("keys")
                        .valueStream()
                        .map(key -> row(key.asText()))
                        .toList()));
    }

    private Map<String, Object> row(String id) {
        if (status(id) != 200) {
            return Map.of("key", id, "status", status(id));
        }
        List<String> channels = current(id).channels().stream()
                .filter(channel -> request.admin() || bucket.granted.containsKey(channel))
                .toList();
        return Map.of("key", id, "id", id, "value", Map.of("rev", current(id).rev(), "channels", channels));
    }

    private int status(String id) {
        if (current(id).deleted()) {
            return 404;
        }
        return request.admin() || bucket.userMayRead(current(id)) ? 200 : 403;
    }

    private FakeBucket.Revision current(String id) {
        return documents.getOrDefault(id, new FakeBucket.Document()).current;
    }
}
