// SPDX-License-Identifier: Apache-2.0
package io.couchflow.cli.options;

import io.couchflow.copy.UserFile;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Map;
import java.util.Properties;
import org.jspecify.annotations.Nullable;

/** The settings of a Kafka client, as the options give them. */
public final class KafkaSettings {
    public static final String SERVERS = "bootstrap.servers";

    /** So that a file can hold the lines of a connector's config. */
    static final String PREFIX = "catalog.";

    private KafkaSettings() {}

    /** The brokers, unless they are blank, win over those in the properties file. */
    public static Map<String, String> of(String servers, @Nullable Path file) {
        Properties properties =
                file == null ? new Properties() : UserFile.read(file).properties();
        Map<String, String> settings = new HashMap<>();
        // Sorted so that a setting with the prefix wins.
        properties.stringPropertyNames().stream()
                .sorted(Comparator.comparing(name -> name.startsWith(PREFIX)))
                .forEach(name -> settings.put(
                        name.startsWith(PREFIX) ? name.substring(PREFIX.length()) : name,
                        properties.getProperty(name).strip()));
        if (!servers.isBlank()) {
            settings.put(SERVERS, servers.strip());
        }
        settings.remove(SERVERS, "");
        return settings;
    }
}
