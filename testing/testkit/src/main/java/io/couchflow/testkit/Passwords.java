// SPDX-License-Identifier: Apache-2.0
package io.couchflow.testkit;

import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Finds the tests' passwords, mask keys and values that are to be masked, by their looks. */
public final class Passwords {
    /** The servers' random ones, those that tests make up, the gateway's, and any in an Authorization header. */
    private static final Pattern ANY = Pattern.compile("secret[0-9a-f]{16}|secret-(of|from)-|mistyped-secret|"
            + Pattern.quote(GatewayDatabase.PASSWORD) + "|Basic [A-Za-z0-9+/]{16}");

    private static final int SHOWN_CHARS = 300;

    private Passwords() {}

    public static void checkAbsent(String place, String text) {
        Matcher found = ANY.matcher(text);
        if (found.find()) {
            throw new AssertionError(place + " has a secret, after: "
                    + text.substring(Math.max(0, found.start() - SHOWN_CHARS), found.start()));
        }
    }
}
