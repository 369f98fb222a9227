// SPDX-License-Identifier: Apache-2.0
package io.couchflow.feed;

import java.util.function.Consumer;

/**
 * Where a source's warnings go, and its advice, which differs between the command and Connect.
 *
 * @param reload a sentence that says how to load a copy anew
 */
public record SourceMessages(Consumer<String> warnings, String reload) {
    public static final String RELOAD_ON_WORKER =
            "Run couchflow reload --connect URL CONNECTOR, with --db for one database of several.";

    public void warn(String line) {
        warnings.accept(line);
    }

    /** For a task of Kafka Connect. */
    public static SourceMessages onWorker(Consumer<String> warnings) {
        return new SourceMessages(warnings, RELOAD_ON_WORKER);
    }
}
