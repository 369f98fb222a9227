// SPDX-License-Identifier: Apache-2.0
package io.couchflow.testkit;

import java.security.SecureRandom;
import java.util.HexFormat;

/** Random names and passwords, of lower-case letters and digits. */
final class UniqueNames {
    private static final SecureRandom RANDOM = new SecureRandom();

    private UniqueNames() {}

    static String unique(String prefix) {
        return prefix + HexFormat.of().toHexDigits(RANDOM.nextLong());
    }
}
