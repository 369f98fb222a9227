// SPDX-License-Identifier: Apache-2.0
package io.couchflow.feed;

import java.util.function.Consumer;

/**
 * How the source speaks to its user.
 *
 * @param reload a sentence that says how to load a copy anew
 */
public record Reporting(Consumer<String> warnings, String reload) {}
