// SPDX-License-Identifier: Apache-2.0
package io.couchflow.couchdb.mango;

import io.couchflow.json.Json;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Turns a selector into a {@link Condition}. CouchDB first moves fields and negations down to the operators, which
 * changes the meaning: a negated operator still needs its field. Inside {@code $elemMatch} and its like it moves only
 * the fields, so {@code $not} is a plain negation there, and {@code $nor} fails.
 */
final class SelectorCompiler {
    private static final int MAX_DEPTH = 500;

    private final Set<String> topLevelFields = new HashSet<>();
    private boolean readsWholeDocument;
    private int depth;

    /** What the enclosing parts of the selector have said. */
    private record Scope(String field, boolean negated, boolean inElement, boolean joined, JsonOrder order) {
        Scope at(String name) {
            return new Scope(field.isEmpty() ? name : field + "." + name, negated, inElement, joined, order);
        }

        Scope negate() {
            return new Scope(field, !negated, inElement, joined, order);
        }

        Scope join() {
            return new Scope(field, negated, inElement, true, order);
        }

        JsonOrder fieldOrder() {
            return field.equals("_id") ? JsonOrder.RAW : order;
        }
    }

    Condition compile(Map<?, ?> selector) {
        return selector.isEmpty()
                ? document -> true
                : compile(selector, new Scope("", false, false, false, Collation.ORDER));
    }

    Set<String> topLevelFields() {
        return topLevelFields;
    }

    boolean readsWholeDocument() {
        return readsWholeDocument;
    }

    private Condition compile(@Nullable Object selector, Scope scope) {
        if (!(selector instanceof Map<?, ?> members) || members.isEmpty()) {
            return member("$eq", selector, scope);
        }
        if (++depth > MAX_DEPTH) {
            throw new IllegalArgumentException("The selector is nested more than " + MAX_DEPTH + " levels deep.");
        }
        Scope inner = members.size() > 1 ? scope.join() : scope;
        List<Condition> conditions = new ArrayList<>();
        for (Map.Entry<?, ?> member : members.entrySet()) {
            conditions.add(member((String) member.getKey(), member.getValue(), inner));
        }
        depth--;
        return conditions.size() == 1 ? conditions.get(0) : Condition.join(!scope.negated, conditions);
    }

    private Condition member(String name, @Nullable Object argument, Scope scope) {
        if (!name.startsWith("$")) {
            return compile(argument, scope.at(name));
        }
        return switch (name) {
            case "$and" -> join(true, Operators.array(name, argument), scope);
            case "$or" -> join(false, Operators.array(name, argument), scope);
            case "$nor" -> {
                Condition none = join(false, Operators.array(name, argument), scope.inElement ? scope : scope.negate());
                yield scope.inElement ? Condition.FAILING : none;
            }
            case "$not" ->
                scope.inElement
                        ? compile(object(name, argument), scope).negate()
                        : compile(object(name, argument), scope.negate());
            case "$elemMatch", "$allMatch", "$keyMapMatch" -> onField(elements(name, argument, scope), false, scope);
            case "$text" -> text(argument, scope);
            case "$default" ->
                text(object(name, argument).size() == 1 ? object(name, argument).get("$text") : null, scope);
            default ->
                onField(
                        Operators.of(name, argument, scope.fieldOrder()),
                        name.equals("$exists") && Boolean.valueOf(scope.negated).equals(argument),
                        scope);
        };
    }

    private Condition join(boolean all, List<?> selectors, Scope scope) {
        List<Condition> conditions = new ArrayList<>();
        for (Object selector : selectors) {
            conditions.add(compile(selector, scope.join()));
        }
        return Condition.join(all != scope.negated, conditions);
    }

    private Condition elements(String operator, @Nullable Object argument, Scope scope) {
        Condition each = compile(object(operator, argument), new Scope("", false, true, true, scope.fieldOrder()));
        return switch (operator) {
            case "$elemMatch" -> value -> value instanceof List<?> array && each.testAny(array);
            case "$allMatch" -> value -> value instanceof List<?> array && each.testAll(array);
            default -> value -> value instanceof Map<?, ?> object && each.testAny(object.keySet());
        };
    }

    // Only a text index can judge $text. Without one, CouchDB lets every document pass.
    private static Condition text(@Nullable Object argument, Scope scope) {
        if (!(argument instanceof String || argument instanceof Number || argument instanceof Boolean)) {
            throw Operators.badArgument("$text", "a string, a number or a boolean");
        }
        if (scope.negated || !scope.field.isEmpty()) {
            throw new IllegalArgumentException("$text cannot be negated, or given a field.");
        }
        return value -> true;
    }

    private Condition onField(Condition operator, boolean withoutKey, Scope scope) {
        if (scope.field.isEmpty() && !scope.joined) {
            throw new IllegalArgumentException("A condition needs a field, as in {\"total\": {\"$gt\": 5}}.");
        }
        if (!MangoPath.isValid(scope.field)) {
            if (scope.inElement) {
                return Condition.FAILING;
            }
            throw new IllegalArgumentException("The field " + Json.quote(scope.field)
                    + " has an empty part. For a dot in a name, put \\\\ before it.");
        }
        MangoPath path = MangoPath.parse(scope.field);
        if (!scope.inElement && path.steps().isEmpty()) {
            readsWholeDocument = true;
        } else if (!scope.inElement) {
            topLevelFields.add(path.steps().get(0).key());
        }
        Condition condition = scope.negated ? operator.negate() : operator;
        return root -> {
            Object value = path.find(root);
            return value instanceof MangoPath.Absent absent
                    ? withoutKey && absent == MangoPath.Absent.NO_SUCH_KEY
                    : condition.test(value);
        };
    }

    private static Map<?, ?> object(String operator, @Nullable Object argument) {
        if (argument instanceof Map<?, ?> object) {
            return object;
        }
        throw Operators.badArgument(operator, "an object");
    }
}
