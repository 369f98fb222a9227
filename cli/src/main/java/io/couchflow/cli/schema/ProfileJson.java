// SPDX-License-Identifier: Apache-2.0
package io.couchflow.cli.schema;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.toSet;

import com.fasterxml.jackson.core.JsonGenerator;
import com.google.common.base.Strings;
import io.couchflow.copy.TableUsage;
import io.couchflow.json.FieldPath;
import io.couchflow.json.Json;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Tables' profiles as one JSON object. */
final class ProfileJson {
    private static final int VERSION = 1;

    private ProfileJson() {}

    static String of(List<Profile> profiles, List<Suggestions.Suggestion> suggestions) {
        byte[] bytes = Json.write(json -> {
            // Escaping all but ASCII leaves nothing that a terminal would obey.
            json.useDefaultPrettyPrinter().setHighestNonEscapedChar('~');
            json.writeStartObject();
            json.writeNumberField("version", VERSION);
            json.writeArrayFieldStart("tables");
            for (Profile profile : profiles) {
                write(json, profile);
            }
            json.writeEndArray();
            json.writeArrayFieldStart("suggestions");
            for (Suggestions.Suggestion suggestion : suggestions) {
                json.writeString(suggestion.declaration());
            }
            json.writeEndArray();
            json.writeEndObject();
        });
        return new String(bytes, UTF_8);
    }

    private static void write(JsonGenerator json, Profile profile) throws IOException {
        TableUsage usage = profile.usage();
        json.writeStartObject();
        json.writeStringField("name", profile.table().name());
        json.writeStringField("source", profile.table().route().source());
        json.writeStringField("splitValue", profile.table().route().value());
        json.writeBooleanField("exists", usage != null);
        if (usage != null) {
            json.writeNumberField("rows", usage.rows());
            json.writeNumberField("refused", usage.refused());
            Set<FieldPath> drifted =
                    profile.drifts().stream().map(Profile.Drift::path).collect(toSet());
            json.writeArrayFieldStart("columns");
            for (TableUsage.Entry column : usage.columns()) {
                json.writeStartObject();
                json.writeStringField("name", column.name());
                json.writeStringField("path", Strings.emptyToNull(column.path().toString()));
                json.writeStringField("kind", column.kind());
                json.writeNumberField("filled", column.filled());
                json.writeBooleanField("drifted", drifted.contains(column.path()));
                json.writeEndObject();
            }
            json.writeEndArray();
            json.writeObjectFieldStart("extra");
            json.writeNumberField("rows", usage.extra().rows());
            json.writeObjectFieldStart("paths");
            for (Map.Entry<String, Long> path : usage.extra().paths()) {
                json.writeNumberField(path.getKey(), path.getValue());
            }
            json.writeEndObject();
            json.writeNumberField("unlisted", usage.extra().unlisted());
            json.writeEndObject();
        }
        json.writeEndObject();
    }
}
