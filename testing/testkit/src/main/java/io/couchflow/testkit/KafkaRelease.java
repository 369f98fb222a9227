// SPDX-License-Identifier: Apache-2.0
package io.couchflow.testkit;

/** The ends of the range that the plugins run on. Brokers are always the newest. */
public enum KafkaRelease {
    OLDEST("3.7", "connect-3.7", "/connectors"),
    NEWEST("4.4", "kafka", "/health");

    private final String version;
    final String jars;
    /** What a worker answers once it has started. */
    final String readyPath;

    KafkaRelease(String version, String jars, String readyPath) {
        this.version = version;
        this.jars = jars;
        this.readyPath = readyPath;
    }

    /** The major and minor number. */
    public String version() {
        return version;
    }
}
