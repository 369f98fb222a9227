// SPDX-License-Identifier: Apache-2.0
package io.couchflow.testkit;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import java.net.URLEncoder;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;

/** conda-forge's Prometheus on loopback. */
public final class Prometheus implements AutoCloseable {
    private final String address = Loopback.HOST + ":" + Loopback.freePort();
    private final RestClient rest = new RestClient("http://" + address, Map.of());
    private final ServerFolder sandbox;

    private Prometheus(ServerFolder sandbox, Map<String, String> files) {
        this.sandbox = sandbox;
        files.forEach(sandbox::write);
        Path program =
                CondaForge.install(Cache.ofUser(), "prometheus", "2.34.0").resolve("bin/prometheus");
        sandbox.start(new ProcessBuilder(program.toString(), "--web.listen-address=" + address), Duration.ZERO);
        sandbox.awaitStart(() -> rest.answers("/-/ready"));
    }

    /** The files are {@code prometheus.yml} and those that it names, by name. */
    public static Prometheus start(Map<String, String> files) {
        return ServerFolder.open("prometheus", sandbox -> new Prometheus(sandbox, files));
    }

    /** The series of an instant query. */
    public JsonNode query(String expression) {
        return get("query?query=" + URLEncoder.encode(expression, UTF_8)).path("result");
    }

    /** The alerting rules, each with its state and alerts. */
    public JsonNode rules() {
        return get("rules").path("groups").path(0).path("rules");
    }

    @Override
    public void close() {
        sandbox.close();
    }

    private JsonNode get(String path) {
        return rest.request("GET", "/api/v1/" + path, null).path("data");
    }
}
