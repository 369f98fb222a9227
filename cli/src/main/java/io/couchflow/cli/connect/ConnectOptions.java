// SPDX-License-Identifier: Apache-2.0
package io.couchflow.cli.connect;

import io.couchflow.cli.console.Console;
import picocli.CommandLine.Option;

/** The options that say which worker to talk to. */
public final class ConnectOptions {
    @Option(
            names = "--connect",
            paramLabel = "URL",
            description =
                    "A worker's REST API, with any name:password@.%nDefault: CONNECT_URL, or http://localhost:8083.")
    private String url = "";

    @Option(names = "--connect-ca", paramLabel = "FILE", description = "The PEM certificates to trust for the worker.")
    private String caFile = "";

    public ConnectClient client(Console console) {
        String given = url.isBlank() ? console.variable("CONNECT_URL") : url.strip();
        return new ConnectClient(given.isEmpty() ? "http://localhost:8083" : given, caFile, console.environment());
    }
}
