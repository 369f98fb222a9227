// SPDX-License-Identifier: Apache-2.0
package io.couchflow.script.graal;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.oracle.truffle.api.TruffleSafepoint;
import com.oracle.truffle.api.object.DynamicObjectLibrary;
import com.oracle.truffle.api.object.HiddenKey;
import com.oracle.truffle.api.object.Property;
import com.oracle.truffle.api.strings.TruffleString;
import com.oracle.truffle.js.runtime.Errors;
import com.oracle.truffle.js.runtime.JSRealm;
import com.oracle.truffle.js.runtime.Strings;
import com.oracle.truffle.js.runtime.builtins.JSArray;
import com.oracle.truffle.js.runtime.builtins.JSOrdinary;
import com.oracle.truffle.js.runtime.objects.JSAttributes;
import com.oracle.truffle.js.runtime.objects.JSDynamicObject;
import com.oracle.truffle.js.runtime.objects.JSObject;
import com.oracle.truffle.js.runtime.objects.JSObjectUtil;
import com.oracle.truffle.js.runtime.objects.JSProperty;
import com.oracle.truffle.js.runtime.objects.Null;
import com.oracle.truffle.js.runtime.objects.PropertyProxy;
import io.couchflow.json.Json;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Makes the object that a script is given. Without Graal's compiler, {@code JSON.parse} takes several times as long.
 *
 * <p>A top-level object or array is built when the script first reads it. To the script it is a plain data property.
 */
final class ScriptInput {
    private static final int MAX_CACHED_KEYS = 10_000;
    private static final int MAX_CACHED_KEY_LENGTH = 200;
    private static final HiddenKey ORIGINAL = new HiddenKey("original");
    private static final DynamicObjectLibrary OBJECTS = DynamicObjectLibrary.getUncached();

    private final JSRealm realm;

    /** Documents with the same keys share a shape in the engine only if they share these. */
    private final Map<String, Key> keys = new HashMap<>();

    ScriptInput(JSRealm realm) {
        this.realm = realm;
    }

    JSObject of(OriginalDocument original) {
        JSObject document = JSOrdinary.create(realm.getContext(), realm);
        JSObjectUtil.putHiddenProperty(document, ORIGINAL, original);
        original.fields.forEach((name, field) -> {
            Key key = key(name);
            if (field.token.isStructStart()) {
                JSObjectUtil.defineProxyProperty(document, key.name, key, JSAttributes.getDefault());
            } else {
                put(document, key, scalar(field.token, field.text, original, ExactNumbers.path(0, name.hashCode())));
            }
        });
        return document;
    }

    /** The field of this original that the property stands for, if the script has not touched it. */
    static OriginalDocument.@Nullable Field unopened(
            JSDynamicObject object, TruffleString name, OriginalDocument original) {
        Property property = object.getShape().getProperty(name);
        if (property != null
                && JSProperty.isProxy(property)
                && JSProperty.getConstantProxy(property) instanceof Key key
                && original.equals(originalOf(object))) {
            OriginalDocument.Field field = key.fieldOf(original);
            return field.opened == null ? field : null;
        }
        return null;
    }

    private static OriginalDocument originalOf(JSDynamicObject document) {
        return (OriginalDocument) JSObjectUtil.getHiddenProperty(document, ORIGINAL);
    }

    private Object read(JsonParser parser, OriginalDocument original, long path, int depth) throws IOException {
        JsonToken token = parser.currentToken();
        if (token.isScalarValue()) {
            return scalar(token, parser.getText(), original, path);
        }
        if (depth >= Sandbox.MAX_DEPTH) {
            throw Errors.createRangeError("The field nests deeper than " + Sandbox.MAX_DEPTH + " levels");
        }
        TruffleSafepoint.poll(null);
        if (token == JsonToken.START_ARRAY) {
            List<Object> elements = new ArrayList<>();
            while (parser.nextToken() != JsonToken.END_ARRAY) {
                elements.add(read(parser, original, ExactNumbers.path(path, elements.size()), depth + 1));
            }
            return JSArray.createZeroBasedObjectArray(realm.getContext(), realm, elements.toArray());
        }
        JSObject object = JSOrdinary.create(realm.getContext(), realm);
        for (String name = parser.nextFieldName(); name != null; name = parser.nextFieldName()) {
            parser.nextToken();
            put(object, key(name), read(parser, original, ExactNumbers.path(path, name.hashCode()), depth + 1));
        }
        return object;
    }

    private static void put(JSObject object, Key key, Object value) {
        OBJECTS.putWithFlags(object, key.name, value, JSAttributes.getDefault());
    }

    private static Object scalar(JsonToken token, String text, OriginalDocument original, long path) {
        return switch (token) {
            case VALUE_STRING -> Strings.fromJavaString(text);
            case VALUE_NULL -> Null.instance;
            case VALUE_TRUE, VALUE_FALSE -> token == JsonToken.VALUE_TRUE;
            default -> original.numbers.read(token, text, path);
        };
    }

    private Key key(String text) {
        Key key = keys.get(text);
        if (key == null) {
            key = new Key(text);
            if (keys.size() == MAX_CACHED_KEYS) {
                keys.clear();
            }
            if (text.length() <= MAX_CACHED_KEY_LENGTH) {
                keys.put(text, key);
            }
        }
        return key;
    }

    /** A property's name. At the top level it also fetches the object or array of that name. */
    private final class Key extends PropertyProxy {
        final String text;
        final TruffleString name;

        Key(String text) {
            this.text = text;
            this.name = Strings.fromJavaString(text);
        }

        OriginalDocument.Field fieldOf(OriginalDocument original) {
            return requireNonNull(original.fields.get(text));
        }

        @Override
        public Object get(JSDynamicObject document) {
            OriginalDocument original = originalOf(document);
            OriginalDocument.Field field = fieldOf(original);
            if (field.opened == null) {
                try (JsonParser parser = Json.FACTORY.createParser(original.json, field.start, field.length)) {
                    parser.nextToken();
                    field.opened = read(parser, original, ExactNumbers.path(0, text.hashCode()), 1);
                } catch (IOException e) {
                    throw Errors.createSyntaxError("The field is not valid JSON");
                }
            }
            return field.opened;
        }

        @Override
        public boolean set(JSDynamicObject document, Object value) {
            fieldOf(originalOf(document)).opened = value;
            return true;
        }
    }
}
