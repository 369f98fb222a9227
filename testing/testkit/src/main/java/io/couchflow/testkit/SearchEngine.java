// SPDX-License-Identifier: Apache-2.0
package io.couchflow.testkit;

import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.Collectors;

/**
 * How to start Elasticsearch, or its fork.
 *
 * @param prefix what its environment variables begin with
 * @param home installs it, for a machine without Docker
 */
record SearchEngine(String name, String prefix, String image, Map<String, String> inDocker, Supplier<Path> home) {
    static final SearchEngine ELASTICSEARCH = new SearchEngine(
            "elasticsearch",
            "ES",
            "elasticsearch:8.7.1",
            Map.of("xpack.security.enabled", "false", "ingest.geoip.downloader.enabled", "false"),
            () -> MavenJars.unpack(
                            NotRoot.cache(),
                            "elasticsearch-8.7.1",
                            "org.elasticsearch.distribution.integ-test-zip:elasticsearch:8.7.1:zip")
                    .resolve("elasticsearch-8.7.1"));

    static final SearchEngine OPENSEARCH = new SearchEngine(
            "opensearch",
            "OPENSEARCH",
            "opensearchproject/opensearch:2.19.1",
            Map.of("DISABLE_SECURITY_PLUGIN", "true", "DISABLE_INSTALL_DEMO_CONFIG", "true"),
            () -> CondaForge.install(NotRoot.cache(), "opensearch", "2.19.1").resolve("libexec/opensearch"));

    private static final String HEAP = "-Xms512m -Xmx512m";
    private static final Map<String, String> SETTINGS =
            Map.of("discovery.type", "single-node", "cluster.routing.allocation.disk.threshold_enabled", "false");

    void launch(ServerFolder sandbox, int port) {
        if (Container.engineAvailable()) {
            sandbox.start(() -> new Container(
                    image,
                    9200,
                    port,
                    container -> container.withEnv(SETTINGS).withEnv(inDocker).withEnv(prefix + "_JAVA_OPTS", HEAP)));
        } else {
            launchInstalled(sandbox, port, false);
        }
    }

    /** With security, it reads its users and roles from the sandbox. */
    void launchInstalled(ServerFolder sandbox, int port, boolean security) {
        Path installed = home.get();
        // conda-forge's OpenSearch lacks this folder, and the server's user may not create it.
        Folders.create(installed.resolve("plugins"));
        ProcessBuilder command = NotRoot.command(installed.resolve("bin").resolve(name));
        configure(sandbox, port, security);
        NotRoot.handOver(sandbox);
        command.environment().put(prefix + "_JAVA_HOME", System.getProperty("java.home"));
        command.environment().put(prefix + "_PATH_CONF", sandbox.folder().toString());
        command.environment().put(prefix + "_TMPDIR", sandbox.folder().toString());
        sandbox.start(command, Duration.ZERO);
    }

    private void configure(ServerFolder sandbox, int port, boolean security) {
        Map<String, String> settings = new HashMap<>(SETTINGS);
        settings.put("network.host", Loopback.HOST);
        settings.put("http.port", "" + port);
        settings.put("transport.port", "0");
        settings.put("path.data", sandbox.folder().resolve("data").toString());
        settings.put("path.logs", sandbox.folder().resolve("logs").toString());
        if (equals(ELASTICSEARCH)) {
            settings.put("xpack.security.enabled", Boolean.toString(security));
        }
        sandbox.write(
                name + ".yml",
                settings.entrySet().stream()
                        .map(setting -> setting.getKey() + ": " + TestJson.write(setting.getValue()) + "\n")
                        .collect(Collectors.joining()));
        sandbox.write(
                "jvm.options",
                (HEAP + " " + Jit.option() + " -XX:+UseSerialGC -XX:+PerfDisableSharedMem -Djava.io.tmpdir=${" + prefix
                                + "_TMPDIR}")
                        .replace(' ', '\n'));
        sandbox.write(
                "log4j2.properties",
                Map.of(
                        "appender.out.type", "Console",
                        "appender.out.name", "out",
                        "rootLogger.level", "INFO",
                        "rootLogger.appenderRef.out.ref", "out"));
    }
}
