// SPDX-License-Identifier: Apache-2.0
package io.couchflow.it;

import java.util.Map;
import java.util.ServiceLoader;
import java.util.TreeMap;
import java.util.function.Function;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.connect.connector.Connector;
import org.apache.kafka.connect.sink.SinkConnector;
import org.apache.kafka.connect.source.SourceConnector;
import org.apache.kafka.connect.transforms.Transformation;

/** Couchflow's plugins, found on the class path as a worker finds them. */
final class Plugins {
    private Plugins() {}

    /** By the name of the class, without the internal settings. */
    static Map<String, ConfigDef> definitions() {
        Map<String, ConfigDef> definitions = new TreeMap<>();
        add(SourceConnector.class, Connector::config, definitions);
        add(SinkConnector.class, Connector::config, definitions);
        add(Transformation.class, transform -> transform.config(), definitions);
        definitions.values().forEach(all -> all.configKeys().values().removeIf(key -> key.internalConfig));
        return definitions;
    }

    private static <T> void add(Class<T> kind, Function<T, ConfigDef> definition, Map<String, ConfigDef> found) {
        ServiceLoader.load(kind).stream()
                .filter(plugin -> plugin.type().getName().startsWith("io.couchflow."))
                .forEach(plugin -> found.put(plugin.type().getName(), definition.apply(plugin.get())));
    }
}
