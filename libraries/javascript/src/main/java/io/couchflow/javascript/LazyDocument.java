// SPDX-License-Identifier: Apache-2.0
package io.couchflow.javascript;

import com.fasterxml.jackson.core.io.NumberInput;
import com.oracle.truffle.js.runtime.JSRealm;
import com.oracle.truffle.js.runtime.JSRuntime;
import com.oracle.truffle.js.runtime.Strings;
import com.oracle.truffle.js.runtime.builtins.JSArray;
import com.oracle.truffle.js.runtime.objects.JSObject;
import com.oracle.truffle.js.runtime.objects.Null;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import org.graalvm.polyglot.Context;

/**
 * A document as {@code JSON.parse} would give it, but built only as far as it is read. Without Graal's compiler,
 * {@code JSON.parse} takes several times as long as a usual script.
 */
public final class LazyDocument {
    /** Makes documents for one engine. */
    public static final class Factory {
        private final JSRealm realm;
        private final boolean frozen;
        private final Shapes shapes;

        /** Frozen documents are read-only at every depth. */
        public Factory(Context context, boolean frozen) {
            this.realm = Contexts.realm(context);
            this.frozen = frozen;
            this.shapes = new Shapes(realm, frozen);
        }

        /** A number becomes the nearest double, unless its spelling has a substitute. */
        public LazyDocument of(IndexedJson json, Map<String, Double> substitutes) {
            return new LazyDocument(this, json, substitutes);
        }
    }

    private record UnfilledArray(int original, List<Object> elements) {}

    private final Factory factory;
    private final IndexedJson json;
    private final Map<String, Double> substitutes;

    private LazyDocument(Factory factory, IndexedJson json, Map<String, Double> substitutes) {
        this.factory = factory;
        this.json = json;
        this.substitutes = substitutes;
    }

    /** Makes the top-level object. Call it from inside the engine. */
    public JSObject open() {
        return object(IndexedJson.ROOT);
    }

    Object build(int value) {
        return switch (json.type(value)) {
            case OBJECT -> object(value);
            case ARRAY -> arrays(value);
            case STRING -> Strings.fromJavaString(json.text(value));
            case NUMBER -> JSRuntime.doubleToNarrowestNumber(valueOf(json.spelling(value), substitutes));
            case TRUE -> true;
            case FALSE -> false;
            case NULL -> Null.instance;
        };
    }

    private JSObject object(int value) {
        int[] members = json.children(value);
        JSObject object = factory.shapes.create(json, members);
        LazyMembers.attach(object, this, value, members);
        return object;
    }

    /** The engine has no lazy elements. Arrays in arrays are filled from a queue, since they nest deeper than the stack. */
    private JSObject arrays(int value) {
        Deque<UnfilledArray> unfilled = new ArrayDeque<>(1);
        JSObject outermost = array(value, unfilled);
        for (UnfilledArray next = unfilled.poll(); next != null; next = unfilled.poll()) {
            int element = next.original + 1;
            for (int i = 0; i < next.elements.size(); i++, element = json.after(element)) {
                next.elements.set(
                        i, json.type(element) == IndexedJson.Type.ARRAY ? array(element, unfilled) : build(element));
            }
        }
        return outermost;
    }

    private JSObject array(int value, Deque<UnfilledArray> unfilled) {
        Object[] elements = new Object[json.childCount(value)];
        Arrays.fill(elements, Null.instance);
        unfilled.add(new UnfilledArray(value, Arrays.asList(elements)));
        JSObject array = JSArray.createZeroBasedObjectArray(factory.realm.getContext(), factory.realm, elements);
        if (factory.frozen) {
            array.setIntegrityLevel(true, true);
        }
        return array;
    }

    /** A number as a script sees it. */
    public static double valueOf(String spelling, Map<String, Double> substitutes) {
        Double substitute = substitutes.get(spelling);
        return substitute == null ? NumberInput.parseDouble(spelling, true) : substitute;
    }
}
