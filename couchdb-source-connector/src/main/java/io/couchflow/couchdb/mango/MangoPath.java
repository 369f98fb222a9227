// SPDX-License-Identifier: Apache-2.0
package io.couchflow.couchdb.mango;

import com.google.common.base.Splitter;
import java.math.BigInteger;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** A selector's field, such as {@code items.0.price}. Without steps, it is the value itself. */
record MangoPath(List<Step> steps) {
    private static final Splitter DOTS = Splitter.onPattern("(?<!\\\\)\\.");
    private static final Pattern INDEX = Pattern.compile("\\+?[0-9]+|-0+");
    private static final BigInteger NO_INDEX = BigInteger.valueOf(Integer.MAX_VALUE);

    /** Why a path leads to no value. Only the first satisfies {@code "$exists": false}. */
    enum Absent {
        NO_SUCH_KEY,
        BAD_PATH
    }

    record Step(String key, int index) {
        static Step of(String escaped) {
            String key = escaped.replace("\\", "");
            BigInteger index = INDEX.matcher(key).matches() ? new BigInteger(key) : NO_INDEX;
            return new Step(key, index.min(NO_INDEX).intValue());
        }
    }

    static boolean isValid(String field) {
        return field.isEmpty() || DOTS.splitToStream(field).noneMatch(String::isEmpty);
    }

    static MangoPath parse(String field) {
        return new MangoPath(
                field.isEmpty()
                        ? List.of()
                        : DOTS.splitToStream(field).map(Step::of).toList());
    }

    /** Returns the value at this path, or an {@link Absent}. */
    @Nullable
    Object find(@Nullable Object root) {
        Object value = root;
        for (Step step : steps) {
            if (value instanceof Map<?, ?> object) {
                value = object.get(step.key);
                if (value == null && !object.containsKey(step.key)) {
                    return Absent.NO_SUCH_KEY;
                }
            } else if (value instanceof List<?> array && step.index < array.size()) {
                value = array.get(step.index);
            } else {
                return Absent.BAD_PATH;
            }
        }
        return value;
    }
}
