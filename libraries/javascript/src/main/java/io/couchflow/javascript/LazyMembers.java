// SPDX-License-Identifier: Apache-2.0
package io.couchflow.javascript;

import com.oracle.truffle.api.object.HiddenKey;
import com.oracle.truffle.api.object.Property;
import com.oracle.truffle.api.strings.TruffleString;
import com.oracle.truffle.js.runtime.objects.JSDynamicObject;
import com.oracle.truffle.js.runtime.objects.JSObject;
import com.oracle.truffle.js.runtime.objects.JSObjectUtil;
import com.oracle.truffle.js.runtime.objects.JSProperty;
import com.oracle.truffle.js.runtime.objects.PropertyProxy;
import org.jspecify.annotations.Nullable;

/** The values of one object of a document. Each is built when it is first read. To a script they are plain data properties. */
final class LazyMembers {
    private static final HiddenKey KEY = new HiddenKey("members");

    private final LazyDocument document;

    /** Where each is in the JSON, or {@link IndexedJson#NONE} once that may no longer be its value. */
    private final int[] originals;

    private final @Nullable Object[] built;

    private LazyMembers(LazyDocument document, int[] originals) {
        this.document = document;
        this.originals = originals;
        this.built = new Object[originals.length];
    }

    static void attach(JSObject object, LazyDocument document, int[] members) {
        JSObjectUtil.putHiddenProperty(object, KEY, new LazyMembers(document, members));
    }

    private static LazyMembers of(JSDynamicObject object) {
        return (LazyMembers) JSObjectUtil.getHiddenProperty(object, KEY);
    }

    /** See {@link LazyDocument#untouched}. */
    static int untouched(JSObject object, TruffleString key, LazyDocument document) {
        Property property = object.getShape().getProperty(key);
        if (property != null
                && JSProperty.isProxy(property)
                && JSProperty.getConstantProxy(property) instanceof Slot slot) {
            LazyMembers members = of(object);
            return members.document.equals(document) ? members.originals[slot.position] : IndexedJson.NONE;
        }
        return IndexedJson.NONE;
    }

    private Object get(int position) {
        Object value = built[position];
        if (value == null) {
            value = document.build(originals[position]);
            built[position] = value;
            if (value instanceof JSObject) {
                originals[position] = IndexedJson.NONE;
            }
        }
        return value;
    }

    /** The property for an object's nth member. It is part of the shape, so equal ones let objects share a shape. */
    static final class Slot extends PropertyProxy {
        private final int position;

        Slot(int position) {
            this.position = position;
        }

        @Override
        public Object get(JSDynamicObject object) {
            return of(object).get(position);
        }

        @Override
        public boolean set(JSDynamicObject object, Object value) {
            LazyMembers members = of(object);
            members.built[position] = value;
            members.originals[position] = IndexedJson.NONE;
            return true;
        }

        @Override
        public boolean equals(@Nullable Object other) {
            return other instanceof Slot slot && slot.position == position;
        }

        @Override
        public int hashCode() {
            return position;
        }
    }
}
