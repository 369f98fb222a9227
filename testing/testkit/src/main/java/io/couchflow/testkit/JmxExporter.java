// SPDX-License-Identifier: Apache-2.0
package io.couchflow.testkit;

import java.nio.file.Path;
import java.util.Map;

/** Prometheus's JMX exporter, as an agent in another JVM. */
public final class JmxExporter {
    private final String address = Loopback.HOST + ":" + Loopback.freePort();

    public static Path jar() {
        return MavenJars.resolve("jmx-exporter").resolve("jmx_prometheus_javaagent-1.0.1.jar");
    }

    public String address() {
        return address;
    }

    /** Throws if a password is in a metric's name or labels. */
    public void checkForPasswords() {
        Passwords.checkAbsent(
                "The metrics page",
                new RestClient("http://" + address, Map.of())
                        .send("GET", "/metrics", null)
                        .body());
    }

    /** The variables that make a JVM load it. */
    public Map<String, String> environment(Path rules) {
        return Map.of(
                "JAVA_TOOL_OPTIONS", "\"-javaagent:" + jar() + "=" + address + ":" + rules.toAbsolutePath() + "\"");
    }
}
