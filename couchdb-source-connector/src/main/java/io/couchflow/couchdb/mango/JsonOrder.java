// SPDX-License-Identifier: Apache-2.0
package io.couchflow.couchdb.mango;

import com.google.common.collect.Iterators;
import java.math.BigDecimal;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Comparator;
import java.util.Deque;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.function.ToIntFunction;
import org.jspecify.annotations.Nullable;

/**
 * Orders JSON values by rank, then by content. Arrays go element by element, and objects by each key and value in turn.
 *
 * @param rank tells apart the types, and true from false
 */
public record JsonOrder(ToIntFunction<@Nullable Object> rank, Comparator<String> strings)
        implements Comparator<@Nullable Object> {
    /** Erlang's own order, which selectors use for {@code _id}, and views for the values of equal keys. */
    public static final JsonOrder RAW = new JsonOrder(JsonOrder::erlangRank, JsonOrder::byCodePoint);

    /** Also tells 1 from 1.0, as {@code $all} does. */
    static final JsonOrder EXACT =
            new JsonOrder(value -> JsonValues.isInteger(value) ? -1 : erlangRank(value), String::compareTo);

    private record Open(Iterator<?> a, Iterator<?> b) {}

    @Override
    public int compare(@Nullable Object a, @Nullable Object b) {
        int order = compareShallow(a, b);
        if (order != 0 || !isContainer(a)) {
            return order;
        }
        Deque<Open> open = new ArrayDeque<>();
        open.push(new Open(members(a), members(b)));
        while (order == 0 && !open.isEmpty()) {
            Open top = open.element();
            if (top.a.hasNext() && top.b.hasNext()) {
                Object nextA = top.a.next();
                Object nextB = top.b.next();
                order = compareShallow(nextA, nextB);
                if (order == 0 && isContainer(nextA)) {
                    open.push(new Open(members(nextA), members(nextB)));
                }
            } else {
                order = Boolean.compare(top.a.hasNext(), top.b.hasNext());
                open.pop();
            }
        }
        return order;
    }

    private int compareShallow(@Nullable Object a, @Nullable Object b) {
        if (a instanceof String x && b instanceof String y) {
            return x.equals(y) ? 0 : strings.compare(x, y);
        }
        int order = Integer.compare(rank.applyAsInt(a), rank.applyAsInt(b));
        return order == 0 && a instanceof Number x && b instanceof Number y ? compareNumbers(x, y) : order;
    }

    // Rounding to a double keeps the order, but can make different numbers equal.
    private static int compareNumbers(Number a, Number b) {
        double x = a.doubleValue();
        double y = b.doubleValue();
        if (x != y) {
            return Double.compare(x, y);
        }
        return a.equals(b) ? 0 : exact(a).compareTo(exact(b));
    }

    private static BigDecimal exact(Number number) {
        return JsonValues.isInteger(number)
                ? new BigDecimal(JsonValues.toBigInteger(number))
                : new BigDecimal(number.doubleValue());
    }

    private static boolean isContainer(@Nullable Object value) {
        return value instanceof List || value instanceof Map;
    }

    private static Iterator<?> members(@Nullable Object container) {
        if (container instanceof Map<?, ?> object) {
            return Iterators.concat(Iterators.transform(
                    object.entrySet().iterator(),
                    member -> Arrays.asList(member.getKey(), member.getValue()).iterator()));
        }
        return container instanceof List<?> array ? array.iterator() : List.of().iterator();
    }

    private static int erlangRank(@Nullable Object value) {
        return switch (JsonType.of(value)) {
            case NUMBER -> 0;
            case BOOLEAN -> Boolean.TRUE.equals(value) ? 3 : 1;
            case NULL -> 2;
            case OBJECT -> 4;
            case ARRAY -> 5;
            case STRING -> 6;
        };
    }

    private static int byCodePoint(String a, String b) {
        for (int i = 0; i < Math.min(a.length(), b.length()); i++) {
            if (a.charAt(i) != b.charAt(i)) {
                return Integer.compare(a.codePointAt(i), b.codePointAt(i));
            }
        }
        return Integer.compare(a.length(), b.length());
    }
}
