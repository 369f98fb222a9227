// SPDX-License-Identifier: Apache-2.0
package io.couchflow.feed;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toMap;

import com.google.common.collect.Maps;
import com.google.common.primitives.Longs;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * The key of a typed value in a {@link Position}, and its stored form as named texts.
 *
 * @param owns whether a stored name belongs to this mark
 * @param read gives null if the value is absent
 */
public record Mark<T>(
        Predicate<String> owns,
        Function<Map<String, String>, @Nullable T> read,
        Function<T, Map<String, String>> write) {

    public static Mark<String> text(String name) {
        return new Mark<>(name::equals, stored -> stored.get(name), text -> Map.of(name, text));
    }

    /** A text that is not a number counts as 0. */
    public static Mark<Long> number(String name) {
        return text(name).as(text -> requireNonNullElse(Longs.tryParse(text), 0L), Object::toString);
    }

    /** It is stored only while it is true. */
    public static Mark<Boolean> flag(String name) {
        return text(name).as(text -> true, set -> set ? "true" : null);
    }

    /** All texts whose names have a prefix, by the rest of their names. */
    public static Mark<Map<String, String>> group(String prefix) {
        Predicate<String> owns = name -> name.startsWith(prefix);
        return new Mark<>(
                owns,
                stored -> stored.keySet().stream().anyMatch(owns)
                        ? renamed(Maps.filterKeys(stored, owns::test), name -> name.substring(prefix.length()))
                        : null,
                group -> renamed(group, prefix::concat));
    }

    /** The same mark as another type. Either function gives null for a value that counts as absent. */
    public <U> Mark<U> as(Function<T, @Nullable U> parse, Function<U, @Nullable T> format) {
        return new Mark<>(
                owns,
                stored -> Optional.ofNullable(read.apply(stored)).map(parse).orElse(null),
                value -> Optional.ofNullable(format.apply(value)).map(write).orElse(Map.of()));
    }

    private static Map<String, String> renamed(Map<String, String> texts, UnaryOperator<String> rename) {
        return texts.entrySet().stream().collect(toMap(text -> rename.apply(text.getKey()), Map.Entry::getValue));
    }
}
