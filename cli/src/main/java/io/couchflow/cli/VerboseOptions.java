// SPDX-License-Identifier: Apache-2.0
package io.couchflow.cli;

import picocli.CommandLine.Option;

/** The options that say how much a copy or a reload prints. */
final class VerboseOptions {
    @Option(
            names = "--verbose",
            arity = "0..1",
            fallbackValue = "true",
            paramLabel = "true|false",
            description = "Show progress and hints (the default). With false, or --no-verbose, only warnings.")
    private boolean verbose = true;

    @Option(names = "--no-verbose", hidden = true)
    private boolean quiet;

    boolean isOn() {
        return verbose && !quiet;
    }
}
