// SPDX-License-Identifier: Apache-2.0
package io.couchflow.tables.flatten;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.couchflow.errors.InputException;
import io.couchflow.json.FieldPath;
import io.couchflow.json.Json;
import io.couchflow.tables.catalog.Identifiers;
import io.couchflow.tables.catalog.Kind;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * An item of the {@code columns} setting: {@code path:type:name}, where the type or the name may be left out.
 *
 * @param type null to let the values decide
 * @param name null for the name that the path gives
 * @param isObject whether an object here is flattened, whatever its keys look like
 */
public record Declaration(
        FieldPath path,
        @Nullable DeclaredType type,
        @Nullable String name,
        boolean isObject) {
    private static final Pattern TIME_TYPE = Pattern.compile("(?<!\\\\):\\s*" + DeclaredType.WITH_FORMAT);

    /** A comma or colon in a time's pattern separates nothing. */
    static Stream<Declaration> parseAll(String setting) {
        String escaped = TIME_TYPE
                .matcher(setting)
                .replaceAll(type -> Matcher.quoteReplacement(
                        ":" + type.group().substring(1).replaceAll("(?<!\\\\)[,:]", "\\\\$0")));
        return FieldPath.split(escaped, ',').stream()
                .filter(item -> !item.isEmpty())
                .map(Declaration::parse);
    }

    /** The setting without the white space that makes no difference. Beside an escaped sign, it is part of a key. */
    public static String normalize(String setting) {
        return setting.replaceAll("(?<!\\\\)\\s*(?:(:)\\s*(" + DeclaredType.WITH_FORMAT + ")|([,:])\\s*)", "$1$2$5");
    }

    private static Declaration parse(String text) {
        List<String> parts = FieldPath.split(text, ':');
        String type = parts.size() > 1 ? parts.get(1).replaceAll("\\\\([,:])", "$1") : "";
        boolean isObject = type.equalsIgnoreCase("object");
        if (parts.size() > (isObject ? 2 : 3)) {
            throw new InputException(Json.quote(text) + " is not of the form "
                    + (isObject ? "path:object." : "path:type or path:type:name."));
        }
        String given = parts.size() > 2 ? parts.get(2) : "";
        String name = given.isEmpty() ? null : ColumnDraft.plain(given);
        if (name != null && name.getBytes(UTF_8).length > Identifiers.MAX_BYTES) {
            throw new InputException("The name " + Json.quote(name) + " is over " + Identifiers.MAX_BYTES + " bytes.");
        }
        return new Declaration(
                FieldPath.parse(parts.get(0)),
                type.isEmpty() || isObject ? null : DeclaredType.parse(type),
                name,
                isObject);
    }

    public @Nullable Kind kind() {
        return type == null ? null : type.kind();
    }
}
