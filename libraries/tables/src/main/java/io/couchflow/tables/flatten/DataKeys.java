// SPDX-License-Identifier: Apache-2.0
package io.couchflow.tables.flatten;

import com.google.common.base.CharMatcher;
import java.util.Collection;
import java.util.regex.Pattern;

/** Tells the keys that are data from the names of fields. */
public final class DataKeys {
    /** Fewer short numbers may be the lines of an address. */
    private static final int MANY = 8;
    /** A form has fewer check boxes. */
    private static final int MANY_MEMBERS = 64;

    private static final int MAX_CHARS = 320;

    /** No field is named like these. */
    private static final Pattern NEVER_A_NAME = Pattern.compile(
            String.join(
                    "|",
                    "v?\\d+(\\.\\d+){2,3}([-+/:][\\w.+-]*)?", // a version, or an IPv4 address
                    "(?=.*\\d)[0-9a-f]{0,4}(:[0-9a-f]{0,4}){2,7}", // an IPv6 or hardware address, or a time of day
                    "\\d{4}[-/]\\d\\d?([-/]\\d\\d?([T _][\\d:.+ Z-]+)?)?|\\d{4}-[WQ]\\d\\d?|\\d\\d?[-/]\\d\\d?[-/]\\d{4}", // a date
                    "[+-]?\\d{5,}|\\+\\d[\\d ()-]{5,}", // a long number, or a telephone's
                    "([\\w.]+[:_-])?(\\{?[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}}?|[0-9a-f]{24,})", // a UUID or hash
                    "[^\\s@]+@[^\\s@]+\\.[a-z]{2,}", // an e-mail address
                    "[a-z][a-z0-9+]*://\\S+"), // a URL
            Pattern.CASE_INSENSITIVE);

    private static final Pattern NUMBER = Pattern.compile("v?\\d+\\.\\d+|[+-]?\\d[\\d.:-]*");

    private DataKeys() {}

    static boolean isData(String key) {
        return matches(NEVER_A_NAME, key) || matches(NUMBER, key);
    }

    /**
     * Whether an object with these keys plainly is a map. One key can be enough, because a path is judged by the first
     * document that has it.
     *
     * @param allTrue whether every value is {@code true}, which is how a set of names is written
     */
    public static boolean makeAMap(Collection<String> keys, boolean allTrue) {
        long data = keys.stream().filter(DataKeys::isData).count();
        long certain = data == 0
                ? 0
                : keys.stream().filter(key -> matches(NEVER_A_NAME, key)).count();
        return (certain > 0 && data == keys.size())
                || ((certain > 1 || data >= MANY) && 2 * data >= keys.size())
                || (allTrue && keys.size() > MANY_MEMBERS && !areNumbered(keys));
    }

    /** As q1, q2 and so on are. */
    private static boolean areNumbered(Collection<String> keys) {
        return keys.stream()
                        .map(CharMatcher.inRange('0', '9')::removeFrom)
                        .distinct()
                        .count()
                < keys.size() / 2;
    }

    private static boolean matches(Pattern pattern, String key) {
        return key.length() <= MAX_CHARS && pattern.matcher(key).matches();
    }
}
