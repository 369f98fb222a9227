// SPDX-License-Identifier: Apache-2.0
package io.couchflow.benchmarks;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/** The baseline: curl reading a feed and keeping nothing. */
final class Drain {
    static final String DOCUMENTS = "/_changes?include_docs=true&seq_interval=10000";

    private Drain() {}

    /** One curl with these arguments. */
    static double curl(List<String> arguments) throws IOException, InterruptedException {
        List<String> command =
                new ArrayList<>(List.of("curl", "--silent", "--show-error", "--fail", "--fail-early", "--globoff"));
        command.addAll(arguments);
        long start = System.nanoTime();
        Process curl = new ProcessBuilder(command)
                .redirectOutput(ProcessBuilder.Redirect.DISCARD)
                .redirectError(ProcessBuilder.Redirect.INHERIT)
                .start();
        if (curl.waitFor() != 0) {
            throw new IllegalStateException("curl failed");
        }
        return Bench.secondsSince(start);
    }
}
