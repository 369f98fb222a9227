// SPDX-License-Identifier: Apache-2.0
package io.couchflow.couchdb.mango;

import io.couchflow.json.Json;
import java.math.BigInteger;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The operators that judge a value and hold no selector. */
final class Operators {
    private static final Pattern GRAPHEME = Pattern.compile("\\X");

    private Operators() {}

    static Condition of(String operator, @Nullable Object argument, JsonOrder order) {
        return switch (operator) {
            case "$eq" -> value -> order.compare(value, argument) == 0;
            case "$ne" -> value -> order.compare(value, argument) != 0;
            case "$lt" -> value -> order.compare(value, argument) < 0;
            case "$lte" -> value -> order.compare(value, argument) <= 0;
            case "$gt" -> value -> order.compare(value, argument) > 0;
            case "$gte" -> value -> order.compare(value, argument) >= 0;
            case "$in" -> in(array(operator, argument), order);
            case "$nin" -> in(array(operator, argument), order).negate();
            case "$all" -> all(array(operator, argument));
            case "$exists" -> exists(argument);
            case "$type" -> type(string(operator, argument));
            case "$size" -> size(argument);
            case "$mod" -> mod(argument);
            case "$beginsWith" -> beginsWith(string(operator, argument));
            case "$regex" -> regex(new Regex(string(operator, argument)));
            default ->
                throw new IllegalArgumentException("CouchDB's selectors have no operator " + Json.quote(operator)
                        + ". For a field of that name, put \\\\ before the $.");
        };
    }

    static List<?> array(String operator, @Nullable Object argument) {
        if (argument instanceof List<?> array) {
            return array;
        }
        throw badArgument(operator, "an array");
    }

    static IllegalArgumentException badArgument(String operator, String expected) {
        return new IllegalArgumentException(operator + " takes " + expected + ".");
    }

    private static String string(String operator, @Nullable Object argument) {
        if (argument instanceof String string) {
            return string;
        }
        throw badArgument(operator, "a string");
    }

    private static Condition in(List<?> arguments, JsonOrder order) {
        Set<@Nullable Object> sorted = new TreeSet<>(order);
        sorted.addAll(arguments);
        Condition listed = sorted::contains;
        return value -> value instanceof List<?> array ? listed.testAny(array) : listed.test(value);
    }

    private static Condition all(List<?> arguments) {
        return value -> value instanceof List<?> array
                && !arguments.isEmpty()
                && (arguments.stream().allMatch(wanted -> holds(array, wanted))
                        || (arguments.size() == 1 && JsonOrder.RAW.compare(array, arguments.get(0)) == 0));
    }

    private static boolean holds(List<?> array, @Nullable Object wanted) {
        return array.stream().anyMatch(element -> JsonOrder.EXACT.compare(element, wanted) == 0);
    }

    private static Condition exists(@Nullable Object argument) {
        if (argument instanceof Boolean wanted) {
            return value -> wanted;
        }
        throw badArgument("$exists", "true or false");
    }

    private static Condition type(String name) {
        return value -> JsonType.of(value).name().toLowerCase(Locale.ROOT).equals(name);
    }

    private static Condition size(@Nullable Object argument) {
        if (!JsonValues.isInteger(argument) || JsonOrder.RAW.compare(argument, 0) < 0) {
            throw badArgument("$size", "an integer that is not negative");
        }
        return value -> value instanceof List<?> array && JsonOrder.RAW.compare(array.size(), argument) == 0;
    }

    private static Condition mod(@Nullable Object argument) {
        if (!(argument instanceof List<?> pair
                && pair.size() == 2
                && pair.stream().allMatch(JsonValues::isInteger))) {
            throw badArgument("$mod", "two integers, [divisor, remainder]");
        }
        BigInteger divisor = JsonValues.toBigInteger((Number) pair.get(0));
        BigInteger remainder = JsonValues.toBigInteger((Number) pair.get(1));
        if (divisor.signum() == 0) {
            throw badArgument("$mod", "a divisor other than 0");
        }
        return value -> value instanceof Number number
                && JsonValues.isInteger(number)
                && JsonValues.toBigInteger(number).remainder(divisor).equals(remainder);
    }

    // Erlang's string:prefix fails where the prefix's last character joins the next, as a letter joins its accent.
    private static Condition beginsWith(String prefix) {
        if (prefix.isEmpty()) {
            return String.class::isInstance;
        }
        int last = prefix.offsetByCodePoints(prefix.length(), -1);
        return value -> {
            if (!(value instanceof String text && text.startsWith(prefix))) {
                return false;
            }
            Matcher grapheme = GRAPHEME.matcher(text).region(last, text.length());
            return grapheme.lookingAt() && grapheme.end() == prefix.length();
        };
    }

    private static Condition regex(Regex regex) {
        return value -> value instanceof String text && regex.isFoundIn(text);
    }
}
