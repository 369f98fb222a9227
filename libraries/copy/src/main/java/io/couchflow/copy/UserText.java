// SPDX-License-Identifier: Apache-2.0
package io.couchflow.copy;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Maps;
import io.couchflow.errors.SettingsException;
import java.util.Map;
import java.util.regex.Pattern;

/** Checks text from a command line or the environment. No message repeats it, since it may be a secret. */
public final class UserText {
    /** A login in an address, with or without its scheme, or the assignment of a secret. */
    private static final Pattern CREDENTIALS = Pattern.compile(
            "(?is)[a-z]{2}:/.*@|^(?![a-z]:[\\\\/])[^\\s/\\\\,]*:[^\\s,]*@|(password|passwd|pwd|secret|token|api.?key|mask.key)\\s*=");

    private static final Pattern URL_WITH_LOGIN = Pattern.compile("://[^\\s/]*:\\S*@");

    private UserText() {}

    /** Java puts U+FFFD in place of the bytes that it cannot decode. */
    public static String requireWhole(String subject, String text) {
        if (text.indexOf('\uFFFD') >= 0) {
            throw new SettingsException(subject + " has characters that Java could not decode. Give it in UTF-8, under"
                    + " an installed UTF-8 locale such as LC_ALL=C.UTF-8.");
        }
        return text;
    }

    /** A view that refuses a variable when it is read, if it did not arrive whole. */
    public static Map<String, String> requireWhole(Map<String, String> environment) {
        return Maps.transformEntries(
                environment, (name, value) -> requireWhole(requireNonNull(name), requireNonNull(value)));
    }

    /** For a name or a path, which later messages may show. */
    public static void refuseCredentials(String subject, String text) {
        refuse(CREDENTIALS, subject, text);
    }

    /** The same for a channel or a document's field, in which {@code user:ann@example.com} is no login. */
    static void refuseUrlWithLogin(String subject, String text) {
        refuse(URL_WITH_LOGIN, subject, text);
    }

    private static void refuse(Pattern secret, String subject, String text) {
        if (secret.matcher(text).find()) {
            throw new SettingsException(
                    subject + " was given what looks like a password, or a server's address with one."
                            + " Was that meant for another option?");
        }
    }
}
