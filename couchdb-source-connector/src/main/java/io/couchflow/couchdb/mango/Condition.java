// SPDX-License-Identifier: Apache-2.0
package io.couchflow.couchdb.mango;

import java.util.Collection;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A part of a selector, ready to judge a JSON value. */
interface Condition {
    /** One that CouchDB accepts and then fails to evaluate. The nearest operator over elements is then false. */
    Condition FAILING = value -> {
        throw new Failure();
    };

    boolean test(@Nullable Object value);

    default Condition negate() {
        return value -> !test(value);
    }

    default boolean testAny(Collection<?> elements) {
        try {
            return elements.stream().anyMatch(this::test);
        } catch (Failure e) {
            return false;
        }
    }

    default boolean testAll(Collection<?> elements) {
        try {
            return !elements.isEmpty() && elements.stream().allMatch(this::test);
        } catch (Failure e) {
            return false;
        }
    }

    /** True for an empty list either way, as in CouchDB. */
    static Condition join(boolean all, List<Condition> conditions) {
        return value -> {
            for (Condition condition : conditions) {
                if (condition.test(value) != all) {
                    return !all;
                }
            }
            return all || conditions.isEmpty();
        };
    }

    final class Failure extends RuntimeException {
        private static final long serialVersionUID = 1;

        private Failure() {
            super(null, null, false, false);
        }
    }
}
