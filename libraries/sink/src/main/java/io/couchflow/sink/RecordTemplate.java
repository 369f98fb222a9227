// SPDX-License-Identifier: Apache-2.0
package io.couchflow.sink;

import io.couchflow.json.FieldPath;
import io.couchflow.json.JsonText;
import io.couchflow.settings.Validators;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.kafka.common.config.AbstractConfig;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.connect.sink.SinkRecord;
import org.jspecify.annotations.Nullable;

/** Makes a name, such as a document's id, from parts of a record. A record always gets the same one. */
public final class RecordTemplate {
    public static final String TOPIC = "${topic}";
    static final String ID = "document.id";

    private static final Pattern PLACEHOLDER = Pattern.compile("\\$\\{([^}]*)(}|$)");

    private interface Part {
        @Nullable
        Object of(SinkRecord record, @Nullable Object key, Function<FieldPath, @Nullable JsonText> fields);
    }

    private final String setting;
    private final String subject;
    private final List<Part> parts = new ArrayList<>();
    private final Set<String> placeholders = new HashSet<>();

    /** @param subject what messages call the name, such as {@code id} */
    public RecordTemplate(String setting, String subject, String template) {
        this.setting = setting;
        this.subject = subject;
        Matcher placeholder = PLACEHOLDER.matcher(template);
        int end = 0;
        while (placeholder.find()) {
            addText(template.substring(end, placeholder.start()));
            addPlaceholder(
                    placeholder.group(2).isEmpty() ? "" : placeholder.group(1).strip());
            end = placeholder.end();
        }
        addText(template.substring(end));
    }

    public static ConfigDef defineId(ConfigDef def) {
        return def.define(
                ID,
                ConfigDef.Type.STRING,
                "${key}",
                Validators.required(RecordTemplate::id),
                ConfigDef.Importance.MEDIUM,
                "The id, from `${key}`, `${key.PATH}`, `${value.PATH}`, `${headers.NAME}`, `${topic}`, `${partition}`, `${offset}` and text.");
    }

    public static RecordTemplate idOf(AbstractConfig config) {
        return id(config.getString(ID));
    }

    /** The names between the braces, such as {@code topic} and {@code headers.user}. */
    public Set<String> placeholders() {
        return placeholders;
    }

    /** The name for a record. The function looks a path up in the record's value. */
    public String of(SinkRecord record, @Nullable Object key, Function<FieldPath, @Nullable JsonText> fields) {
        StringBuilder built = new StringBuilder();
        parts.forEach(part -> built.append(part.of(record, key, fields)));
        return built.toString();
    }

    private static RecordTemplate id(String text) {
        RecordTemplate template = new RecordTemplate(ID, "id", text);
        if (template.placeholders.isEmpty()) {
            throw new IllegalArgumentException("Every record would get the same id. Use a placeholder such as ${key}.");
        }
        return template;
    }

    private void addText(String text) {
        if (!text.isEmpty()) {
            parts.add((record, key, fields) -> text);
        }
    }

    private void addPlaceholder(String name) {
        Part lookup = lookup(name);
        String description = "The " + subject + "'s ${" + name + "}";
        placeholders.add(name);
        parts.add((record, key, fields) -> {
            Object value = lookup.of(record, key, fields);
            String text = value == null ? "" : RecordValues.text(value, description);
            if (text.isEmpty()) {
                throw new BadRecordException(description + " is missing or empty.");
            }
            return text;
        });
    }

    private Part lookup(String name) {
        String rest = name.substring(name.indexOf('.') + 1);
        if (name.startsWith("headers.") && !rest.isEmpty()) {
            return (record, key, fields) -> RecordValues.header(record, rest);
        }
        if (name.startsWith("key.")) {
            FieldPath path = FieldPath.parse(rest);
            return (record, key, fields) -> RecordValues.at(key, path);
        }
        if (name.startsWith("value.")) {
            FieldPath path = FieldPath.parse(rest);
            return (record, key, fields) -> {
                if (record.value() == null) {
                    throw new BadRecordException("A tombstone has no ${" + name
                            + "}, so its document is unknown. Build " + setting + " from the key or from headers.");
                }
                return fields.apply(path);
            };
        }
        return switch (name) {
            case "key" -> (record, key, fields) -> onlyField(key);
            case "topic" -> (record, key, fields) -> record.topic();
            case "partition" -> (record, key, fields) -> record.originalKafkaPartition();
            case "offset" -> (record, key, fields) -> record.originalKafkaOffset();
            default ->
                throw new IllegalArgumentException("The placeholders are ${key}, ${key.PATH}, ${value.PATH},"
                        + " ${headers.NAME}, ${topic}, ${partition} and ${offset}.");
        };
    }

    private @Nullable Object onlyField(@Nullable Object key) {
        Collection<?> names = RecordValues.names(key);
        if (names == null) {
            return key;
        }
        if (names.size() != 1) {
            throw new BadRecordException("The key has " + names.size() + " fields. Say in " + setting
                    + " which make the " + subject + ", as in ${key.region}:${key.number}.");
        }
        return RecordValues.field(key, names.iterator().next());
    }
}
