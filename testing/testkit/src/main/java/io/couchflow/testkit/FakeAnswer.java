// SPDX-License-Identifier: Apache-2.0
package io.couchflow.testkit;

import java.util.Map;

/** An answer from a {@link FakeGateway}. */
record FakeAnswer(int status, String type, String body) {
    private static final String JSON = "application/json";

    static FakeAnswer ok(Object json) {
        return new FakeAnswer(200, JSON, TestJson.write(json));
    }

    static FakeAnswer error(int status, String error, String reason) {
        return new FakeAnswer(status, JSON, TestJson.write(Map.of("error", error, "reason", reason)));
    }
}
