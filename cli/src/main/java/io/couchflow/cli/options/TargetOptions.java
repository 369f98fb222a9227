// SPDX-License-Identifier: Apache-2.0
package io.couchflow.cli.options;

import io.couchflow.cli.console.Console;
import io.couchflow.copy.Destination;
import io.couchflow.copy.Destinations;
import java.nio.file.Path;
import java.util.Iterator;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options that say where the copy is, for every command that uses a target. */
public final class TargetOptions {
    @Option(
            names = {"-dt", "--databaseType"},
            paramLabel = "TYPE",
            completionCandidates = Types.class,
            description = "sqlite (the default), postgresql, mysql or elasticsearch. Their addresses come from the PG*"
                    + " variables, MYSQLCONFIG and ESCONFIG.")
    private String type = "";

    /** couchwarehouse's parser takes these spellings too. */
    @Option(
            names = {"--dt", "--database-type"},
            hidden = true)
    private String otherSpelling = "";

    @Option(
            names = {"-o", "--output"},
            paramLabel = "FILE|URL",
            description = "The SQLite file (default: couchflow.sqlite), or the target's address:%npostgresql://,"
                    + " mysql:// or, for Elasticsearch, http(s)://.")
    private String output = "";

    /** Main reads it, and parses the file's keys as further options. */
    @Option(
            names = "--config",
            paramLabel = "FILE",
            description =
                    "A properties file with more options, by their long names, and settings. The command line wins.")
    @SuppressWarnings("unused")
    private @Nullable Path config;

    /** Makes no connection yet. */
    public Destination destination(Console console) {
        return Destinations.of(type(), address(), console.environment());
    }

    /** As the user typed it. It is empty if it was left out. */
    public String type() {
        return (type.isBlank() ? otherSpelling : type).strip();
    }

    public String address() {
        return output.strip();
    }

    static final class Types implements Iterable<String> {
        @Override
        public Iterator<String> iterator() {
            return Destinations.typeNames().iterator();
        }
    }
}
