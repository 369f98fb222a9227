// SPDX-License-Identifier: Apache-2.0
package io.couchflow.testkit;

import com.google.common.base.Joiner;
import com.google.common.collect.Iterables;
import java.io.File;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/** The command line for a main class of Kafka's, logging at INFO to standard output. */
final class KafkaCommand {
    private KafkaCommand() {}

    static ProcessBuilder of(
            KafkaRelease release, List<Path> classes, ServerFolder sandbox, String mainClass, String... arguments) {
        Path logging = sandbox.write(
                "log4j2.properties",
                Map.of(
                        "appender.out.type", "Console",
                        "appender.out.name", "out",
                        "appender.out.layout.type", "PatternLayout",
                        "appender.out.layout.charset", "UTF-8",
                        "appender.out.layout.pattern", "[%d] %p %X{connector.context}%m (%c)%n",
                        "rootLogger.level", "INFO",
                        "rootLogger.appenderRef.out.ref", "out"));
        ProcessBuilder command = new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-Xmx1g",
                Jit.option(),
                // A killed JVM leaves its temporary files and its performance counters behind.
                "-Djava.io.tmpdir=" + sandbox.folder(),
                "-XX:+PerfDisableSharedMem",
                "-Dlog4j2.configurationFile=" + logging,
                "-cp",
                Joiner.on(File.pathSeparator)
                        .join(Iterables.concat(
                                List.of(MavenJars.resolve(release.jars) + File.separator + "*"), classes)),
                mainClass);
        command.command().addAll(List.of(arguments));
        return command;
    }
}
