// SPDX-License-Identifier: Apache-2.0
package io.couchflow.javascript;

import com.oracle.truffle.api.object.HiddenKey;
import com.oracle.truffle.api.object.Property;
import com.oracle.truffle.api.object.Shape;
import com.oracle.truffle.api.strings.TruffleString;
import com.oracle.truffle.js.runtime.objects.JSDynamicObject;
import com.oracle.truffle.js.runtime.objects.JSObject;
import com.oracle.truffle.js.runtime.objects.JSObjectUtil;
import com.oracle.truffle.js.runtime.objects.JSProperty;
import com.oracle.truffle.js.runtime.objects.PropertyProxy;
import org.jspecify.annotations.Nullable;

/** The values of one object of a document. Each is built when it is first read. To a script they are plain data properties. */
public final class LazyMembers {
    private static final HiddenKey KEY = new HiddenKey("members");

    private final LazyDocument document;
    private final int original;
    private final JSObject object;
    private @Nullable Shape firstShape;

    /** Where each is in the JSON, or {@link IndexedJson#NONE} once that may no longer be its value. */
    private final int[] originals;

    private final @Nullable Object[] built;

    private boolean touched;

    private LazyMembers(LazyDocument document, int original, int[] originals, JSObject object) {
        this.document = document;
        this.original = original;
        this.object = object;
        this.originals = originals;
        this.built = new Object[originals.length];
    }

    static void attach(JSObject object, LazyDocument document, int original, int[] members) {
        LazyMembers attached = new LazyMembers(document, original, members, object);
        JSObjectUtil.putHiddenProperty(object, KEY, attached);
        attached.firstShape = object.getShape();
    }

    private static LazyMembers of(JSDynamicObject object) {
        return (LazyMembers) JSObjectUtil.getHiddenProperty(object, KEY);
    }

    /** Null if the object is not one of this document's. */
    public static @Nullable LazyMembers of(JSObject object, LazyDocument document) {
        return JSObjectUtil.getHiddenProperty(object, KEY) instanceof LazyMembers members
                        && members.document.equals(document)
                ? members
                : null;
    }

    /** The value in the JSON that the whole object is sure to equal still, or {@link IndexedJson#NONE}. */
    public int untouched() {
        return !touched && object.getShape().equals(firstShape) ? original : IndexedJson.NONE;
    }

    /** The same for one property. */
    public int untouched(TruffleString key) {
        Property property = object.getShape().getProperty(key);
        return property != null
                        && JSProperty.isProxy(property)
                        && JSProperty.getConstantProxy(property) instanceof Slot slot
                ? originals[slot.position]
                : IndexedJson.NONE;
    }

    private Object get(int position) {
        Object value = built[position];
        if (value == null) {
            value = document.build(originals[position]);
            built[position] = value;
            if (value instanceof JSObject) {
                touch(position);
            }
        }
        return value;
    }

    private void touch(int position) {
        originals[position] = IndexedJson.NONE;
        touched = true;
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
            members.touch(position);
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
