// SPDX-License-Identifier: Apache-2.0
package io.couchflow.script.graal;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.util.ByteArrayBuilder;
import com.oracle.truffle.api.TruffleSafepoint;
import com.oracle.truffle.api.strings.TruffleString;
import com.oracle.truffle.js.runtime.BigInt;
import com.oracle.truffle.js.runtime.JSRuntime;
import com.oracle.truffle.js.runtime.Strings;
import com.oracle.truffle.js.runtime.Symbol;
import com.oracle.truffle.js.runtime.builtins.JSBigIntObject;
import com.oracle.truffle.js.runtime.builtins.JSBooleanObject;
import com.oracle.truffle.js.runtime.builtins.JSMapObject;
import com.oracle.truffle.js.runtime.builtins.JSNumberObject;
import com.oracle.truffle.js.runtime.builtins.JSPromiseObject;
import com.oracle.truffle.js.runtime.builtins.JSSetObject;
import com.oracle.truffle.js.runtime.builtins.JSStringObject;
import com.oracle.truffle.js.runtime.objects.JSObject;
import com.oracle.truffle.js.runtime.objects.Null;
import com.oracle.truffle.js.runtime.objects.Undefined;
import io.couchflow.javascript.IndexedJson;
import io.couchflow.javascript.LazyDocument;
import io.couchflow.javascript.LazyMembers;
import io.couchflow.json.Json;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Writes what a script returns as {@code JSON.stringify} would, but with the original's numbers and identity. */
final class ScriptOutput {
    /** Writing recurses, except into what is copied as bytes. */
    private static final int MAX_DEPTH = 1_000;

    private static final int MAX_GROWTH_MIB = 32;
    private static final List<String> IDENTITY = List.of("_id", "_rev");

    private final IndexedJson original;
    private final LazyDocument given;
    private final ExactNumbers numbers;
    private final ByteArrayBuilder bytes;
    private final JsonGenerator json;

    private ScriptOutput(IndexedJson original, LazyDocument given, ExactNumbers numbers) throws IOException {
        this.original = original;
        this.given = given;
        this.numbers = numbers;
        this.bytes = new ByteArrayBuilder(original.byteCount() + 128);
        this.json = Json.FACTORY.createGenerator(bytes);
    }

    /** Null if the document is to be removed. */
    static byte @Nullable [] of(IndexedJson original, LazyDocument given, ExactNumbers numbers, Object returned) {
        if (returned == Null.instance) {
            return null;
        }
        JSObject document = asDocument(plain(returned, Strings.EMPTY_STRING));
        try {
            return new ScriptOutput(original, given, numbers).write(document);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static JSObject asDocument(Object value) {
        String found;
        if (value instanceof JSPromiseObject) {
            throw new InvalidResultException("it returned a Promise. The function must not be async");
        } else if (value instanceof JSMapObject || value instanceof JSSetObject) {
            found = "a Map or Set";
        } else if (JSRuntime.isArray(value)) {
            found = "an array";
        } else if (value instanceof JSObject object && !isLeftOut(object)) {
            return object;
        } else {
            found = value == Undefined.instance ? "undefined" : "a value of type " + JSRuntime.typeof(value);
        }
        throw new InvalidResultException("it returned " + found + ". Return an object, or null to remove the document");
    }

    private byte @Nullable [] write(JSObject document) throws IOException {
        try (json) {
            json.writeStartObject();
            for (String name : IDENTITY) {
                int field = original.field(name);
                if (field != IndexedJson.NONE) {
                    json.writeFieldName(name);
                    copy(field);
                }
            }
            LazyMembers members = LazyMembers.of(document, given);
            for (TruffleString key : JSObject.enumerableOwnNames(document)) {
                int untouched = untouched(members, key);
                String name = name(key, untouched);
                if (name.equals("_deleted") && Boolean.TRUE.equals(JSObject.get(document, key))) {
                    return null;
                }
                if (!IDENTITY.contains(name)) {
                    member(document, key, name, untouched, 0, 1);
                }
            }
            json.writeEndObject();
        }
        return bytes.toByteArray();
    }

    private static int untouched(@Nullable LazyMembers members, TruffleString key) {
        return members == null ? IndexedJson.NONE : members.untouched(key);
    }

    private String name(TruffleString key, int untouched) {
        return untouched == IndexedJson.NONE ? key.toJavaStringUncached() : original.name(untouched);
    }

    private void copy(int value) throws IOException {
        json.writeRawValue("");
        json.flush();
        original.copy(value, bytes);
    }

    /** @param untouched the original's member that this one still equals, or {@link IndexedJson#NONE} */
    private void member(JSObject object, TruffleString key, String name, int untouched, long parent, int depth)
            throws IOException {
        if (untouched != IndexedJson.NONE) {
            json.writeFieldName(name);
            copy(untouched);
            return;
        }
        Object value = plain(JSObject.get(object, key), key);
        if (!isLeftOut(value)) {
            json.writeFieldName(name);
            value(value, ExactNumbers.path(parent, name.hashCode()), depth);
        }
    }

    private void value(Object value, long path, int depth) throws IOException {
        if (value instanceof TruffleString text) {
            checkSize(Strings.length(text));
            json.writeString(text.toJavaStringUncached());
        } else if (value instanceof Boolean flag) {
            json.writeBoolean(flag);
        } else if (value instanceof BigInt whole) {
            json.writeNumber(whole.bigIntegerValue());
        } else if (value instanceof Number number) {
            number(number, path);
        } else if (value instanceof JSObject object && !isLeftOut(object)) {
            container(object, path, depth);
        } else {
            json.writeNull();
        }
        checkSize(0);
    }

    private void number(Number number, long path) throws IOException {
        double value = number.doubleValue();
        String spelling = numbers.spelling(value, path);
        if (spelling != null) {
            json.writeNumber(spelling);
        } else if (value == (int) value) {
            json.writeNumber((int) value);
        } else if (Double.isFinite(value)) {
            json.writeNumber(JSRuntime.formatDtoA(value));
        } else {
            json.writeNull();
        }
    }

    private void container(JSObject object, long path, int depth) throws IOException {
        if (depth >= MAX_DEPTH) {
            throw new InvalidResultException("its result holds itself, or nests deeper than " + MAX_DEPTH + " levels");
        }
        TruffleSafepoint.poll(null);
        if (JSRuntime.isArray(object)) {
            json.writeStartArray();
            long length = JSRuntime.toLength(JSObject.get(object, Strings.LENGTH));
            for (int i = 0; i < length; i++) {
                value(plain(JSObject.get(object, (long) i), i), ExactNumbers.path(path, i), depth + 1);
            }
            json.writeEndArray();
            return;
        }
        LazyMembers members = LazyMembers.of(object, given);
        if (members != null && members.untouched() != IndexedJson.NONE) {
            copy(members.untouched());
            return;
        }
        json.writeStartObject();
        for (TruffleString key : JSObject.enumerableOwnNames(object)) {
            int untouched = untouched(members, key);
            member(object, key, name(key, untouched), untouched, path, depth + 1);
        }
        json.writeEndObject();
    }

    private void checkSize(int more) {
        if ((long) bytes.size() + more > 2L * original.byteCount() + (MAX_GROWTH_MIB << 20)) {
            throw new InvalidResultException(
                    "its result is larger than " + MAX_GROWTH_MIB + " MiB plus twice the document");
        }
    }

    /** Applies {@code toJSON}, and unwraps a boxed primitive. */
    private static Object plain(Object given, Object key) {
        if (!(given instanceof JSObject object)) {
            return given;
        }
        Object toJson = JSObject.get(object, Strings.TO_JSON);
        Object value = JSRuntime.isCallable(toJson)
                ? JSRuntime.call(toJson, object, new Object[] {JSRuntime.toString(key)})
                : object;
        boolean boxed = value instanceof JSNumberObject
                || value instanceof JSStringObject
                || value instanceof JSBooleanObject
                || value instanceof JSBigIntObject;
        return boxed ? JSRuntime.toPrimitive(value) : value;
    }

    private static boolean isLeftOut(Object value) {
        return value == Undefined.instance
                || value instanceof Symbol
                || (value instanceof JSObject && JSRuntime.isCallable(value));
    }
}
