// SPDX-License-Identifier: Apache-2.0
package io.couchflow.it;

import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.kafka.common.config.ConfigDef;

/**
 * The definitions of connectors, transforms, predicates and converters, none of which is configured or started. While
 * this is open its jars are on the thread's class loader, where a definition looks for the classes that it names.
 */
final class Definitions implements AutoCloseable {
    private final ClassLoader before = Thread.currentThread().getContextClassLoader();
    private final URLClassLoader loader;

    /** Couchflow's plugins and Kafka's own are on the class path already. */
    Definitions(List<Path> pluginFolders) throws IOException {
        List<URL> jars = new ArrayList<>();
        for (Path folder : pluginFolders) {
            try (Stream<Path> tree = Files.walk(folder)) {
                for (Path jar :
                        tree.filter(file -> file.toString().endsWith(".jar")).toList()) {
                    jars.add(jar.toUri().toURL());
                }
            }
        }
        loader = new URLClassLoader(jars.toArray(URL[]::new), before);
        Thread.currentThread().setContextClassLoader(loader);
    }

    Class<?> load(String className) throws ClassNotFoundException {
        return loader.loadClass(className);
    }

    Optional<ConfigDef> of(String className) {
        try {
            Class<?> type = load(className);
            return Optional.of((ConfigDef)
                    type.getMethod("config").invoke(type.getConstructor().newInstance()));
        } catch (ClassNotFoundException e) {
            return Optional.empty();
        } catch (ReflectiveOperationException e) {
            throw new IllegalStateException(className + " gives no definition.", e);
        }
    }

    @Override
    public void close() throws IOException {
        Thread.currentThread().setContextClassLoader(before);
        loader.close();
    }
}
