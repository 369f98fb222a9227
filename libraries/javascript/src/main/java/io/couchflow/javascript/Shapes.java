// SPDX-License-Identifier: Apache-2.0
package io.couchflow.javascript;

import com.oracle.truffle.api.object.Shape;
import com.oracle.truffle.js.runtime.JSRealm;
import com.oracle.truffle.js.runtime.Strings;
import com.oracle.truffle.js.runtime.builtins.JSOrdinary;
import com.oracle.truffle.js.runtime.objects.JSAttributes;
import com.oracle.truffle.js.runtime.objects.JSObject;
import com.oracle.truffle.js.runtime.objects.JSObjectUtil;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Makes an object with all its keys in one step. The engine calls a sequence of keys a shape, and adding keys to an
 * object one by one costs more than all else that a usual script does.
 */
final class Shapes {
    /** About 2 MB. */
    private static final int MAX_KEYS = 4_000;

    /** A key of this length takes as much memory as its shape. */
    private static final int CHARS_PER_SHAPE = 200;

    /** The keys so far. */
    private static final class Prefix {
        final Shape shape;
        final Map<String, Prefix> longer = new HashMap<>(2);

        /** For an object that has no more keys. */
        @Nullable
        Shape whole;

        Prefix(Shape shape) {
            this.shape = shape;
        }
    }

    private final JSRealm realm;
    private final boolean frozen;
    private final Prefix empty;
    private int keys;

    Shapes(JSRealm realm, boolean frozen) {
        this.realm = realm;
        this.frozen = frozen;
        this.empty = new Prefix(JSOrdinary.create(realm.getContext(), realm).getShape());
    }

    /** An object whose properties are each a {@link LazyMembers.Slot}. */
    JSObject create(IndexedJson json, int[] members) {
        if (keys > MAX_KEYS) {
            empty.longer.clear();
            keys = 0;
        }
        Prefix prefix = empty;
        for (int i = 0; i < members.length; i++) {
            String name = json.name(members[i]);
            Prefix known = prefix.longer.get(name);
            prefix = known == null ? extend(prefix, name, i) : known;
        }
        if (prefix.whole == null) {
            JSObject model = create(prefix.shape);
            if (frozen) {
                model.setIntegrityLevel(true, true);
            }
            prefix.whole = model.getShape();
        }
        return create(prefix.whole);
    }

    private Prefix extend(Prefix prefix, String name, int position) {
        JSObject model = create(prefix.shape);
        JSObjectUtil.defineProxyProperty(
                model,
                Strings.fromJavaString(name),
                new LazyMembers.Slot(position),
                frozen ? JSAttributes.notConfigurableEnumerableNotWritable() : JSAttributes.getDefault());
        Prefix longer = new Prefix(model.getShape());
        prefix.longer.put(name, longer);
        keys += 1 + name.length() / CHARS_PER_SHAPE;
        return longer;
    }

    private JSObject create(Shape shape) {
        return JSOrdinary.create(realm.getContext(), shape, realm.getObjectPrototype());
    }
}
