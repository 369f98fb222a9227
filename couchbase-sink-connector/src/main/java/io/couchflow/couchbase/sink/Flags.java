// SPDX-License-Identifier: Apache-2.0
package io.couchflow.couchbase.sink;

import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The 32 bits beside a document, by which Couchbase's SDKs tell how to decode it. */
final class Flags {
    static final int JSON = 0x02000000;
    static final int BINARY = 0x03000000;
    static final int TEXT = 0x04000000;

    private static final int FORMAT_MASK = 0x0F000000;
    private static final Pattern NUMBER = Pattern.compile("0x([0-9a-f]{1,8})|-?\\d{1,10}");

    private Flags() {}

    static boolean sayJson(int flags) {
        return (flags & FORMAT_MASK) == JSON;
    }

    /** Takes a format's name, or a number that is signed, unsigned or hexadecimal. */
    static int parse(String text) {
        String name = text.strip().toLowerCase(Locale.ROOT);
        return switch (name) {
            case "json" -> JSON;
            case "binary" -> BINARY;
            case "text", "string" -> TEXT;
            default -> number(name);
        };
    }

    private static int number(String text) {
        Matcher digits = NUMBER.matcher(text);
        if (digits.matches()) {
            long value = digits.group(1) == null ? Long.parseLong(text) : Long.parseLong(digits.group(1), 16);
            if (Integer.MIN_VALUE <= value && value <= 0xFFFFFFFFL) {
                return (int) value;
            }
        }
        throw new IllegalArgumentException("Flags are json, text, binary, or a number of 32 bits such as 0x02000000.");
    }
}
