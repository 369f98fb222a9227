// SPDX-License-Identifier: Apache-2.0
package io.couchflow.json;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.exc.StreamConstraintsException;
import com.google.common.collect.Lists;
import com.google.common.primitives.Bytes;
import io.couchflow.errors.InputException;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Valid JSON, kept as its bytes so that no number or escape is ever rewritten. */
public final class JsonText {
    /** Where a member's name starts, where its value starts, and where that ends. */
    private record Member(String name, int start, int valueStart, int end) {}

    private final byte[] bytes;
    /** Null unless this is an object. */
    private final @Nullable List<Member> members;

    private JsonText(byte[] bytes, @Nullable List<Member> members) {
        this.bytes = bytes;
        this.members = members;
    }

    /**
     * Null if the bytes are not one JSON value in UTF-8.
     *
     * @throws InputException if it is past the limits of {@link Json}
     */
    public static @Nullable JsonText parse(byte[] bytes) {
        try (JsonParser parser = Json.FACTORY.createParser(bytes)) {
            JsonToken first = parser.nextToken();
            List<Member> members = first == JsonToken.START_OBJECT ? members(parser) : null;
            parser.skipChildren();
            return first == null || parser.nextToken() != null ? null : new JsonText(bytes, members);
        } catch (StreamConstraintsException e) {
            throw new InputException("The JSON " + Json.fault(e) + ".");
        } catch (IOException e) {
            return null;
        }
    }

    /** For JSON that is known to be sound. */
    public static JsonText of(byte[] bytes) {
        return requireNonNull(parse(bytes));
    }

    public byte[] bytes() {
        return bytes;
    }

    public boolean isObject() {
        return members != null;
    }

    public boolean isString() {
        return bytes[0] == '"';
    }

    public List<String> names() {
        return members == null ? List.of() : Lists.transform(members, Member::name);
    }

    /** Of a repeated name, the last. Null for a missing one and for JSON's null. */
    public @Nullable JsonText member(String name) {
        int index = names().lastIndexOf(name);
        Member member = members == null || index < 0 ? null : members.get(index);
        return member == null || bytes[member.valueStart()] == 'n'
                ? null
                : parse(Arrays.copyOfRange(bytes, member.valueStart(), member.end()));
    }

    public @Nullable JsonText at(FieldPath path) {
        JsonText value = this;
        for (String key : path.keys()) {
            value = value.member(key);
            if (value == null) {
                return null;
            }
        }
        return value;
    }

    /** A string without its quotes, or a number or boolean as it is written. Null for anything else. */
    public @Nullable String scalar() {
        try (JsonParser parser = Json.FACTORY.createParser(bytes)) {
            parser.nextToken();
            return parser.getValueAsString();
        } catch (IOException e) {
            throw new InputException("A string " + Json.fault(e) + ".");
        }
    }

    /** An object without these members, and without white space between the others. */
    public byte[] without(Set<String> names) {
        if (members == null) {
            return bytes;
        }
        ByteArrayOutputStream kept = new ByteArrayOutputStream(bytes.length);
        kept.write('{');
        for (Member member : members) {
            if (!names.contains(member.name())) {
                if (kept.size() > 1) {
                    kept.write(',');
                }
                kept.write(bytes, member.start(), member.end() - member.start());
            }
        }
        kept.write('}');
        return kept.toByteArray();
    }

    /** An object with this member last, in place of any other of its name. */
    public byte[] with(String name, byte[] value) {
        byte[] others = without(Set.of(name));
        byte[] key = Json.write(json -> json.writeString(name));
        byte[] comma = others.length > 2 ? new byte[] {','} : new byte[0];
        return Bytes.concat(
                Arrays.copyOf(others, others.length - 1), comma, key, new byte[] {':'}, value, new byte[] {'}'});
    }

    private static List<Member> members(JsonParser parser) throws IOException {
        List<Member> members = new ArrayList<>();
        for (String name = parser.nextFieldName(); name != null; name = parser.nextFieldName()) {
            int start = Json.tokenStart(parser);
            parser.nextToken();
            int valueStart = Json.tokenStart(parser);
            parser.skipChildren().finishToken();
            members.add(new Member(name, start, valueStart, Json.offset(parser)));
        }
        return members;
    }
}
