// SPDX-License-Identifier: Apache-2.0
package io.couchflow.couchbase.sink;

import io.couchflow.json.FieldPath;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.kafka.connect.sink.SinkRecord;
import org.jspecify.annotations.Nullable;

/** Makes a document's id from its record. It never makes one up. */
final class IdTemplate {
    static final String TOPIC = "${topic}";

    private static final Pattern PLACEHOLDER = Pattern.compile("\\$\\{([^}]*)(}|$)");

    private interface Part {
        String of(SinkRecord record, RecordContent content);
    }

    private static final Part OF_TOPIC = (record, content) -> record.topic();

    private final List<Part> parts = new ArrayList<>();

    IdTemplate(String template) {
        Matcher placeholder = PLACEHOLDER.matcher(template);
        int end = 0;
        while (placeholder.find()) {
            addText(template.substring(end, placeholder.start()));
            parts.add(placeholder(
                    placeholder.group(2).isEmpty() ? "" : placeholder.group(1).strip()));
            end = placeholder.end();
        }
        if (end == 0) {
            throw new IllegalArgumentException("Every record would get the same id. Use a placeholder such as ${key}.");
        }
        addText(template.substring(end));
    }

    /** Whether ids from different topics always differ. */
    boolean namesTopic() {
        return parts.contains(OF_TOPIC);
    }

    String idOf(SinkRecord record, RecordContent content) {
        StringBuilder built = new StringBuilder();
        parts.forEach(part -> built.append(part.of(record, content)));
        return built.toString();
    }

    private void addText(String text) {
        if (!text.isEmpty()) {
            parts.add((record, content) -> text);
        }
    }

    private static Part placeholder(String name) {
        String description = "The id's ${" + name + "}";
        String rest = name.substring(name.indexOf('.') + 1);
        if (name.equals("key")) {
            return (record, content) -> required(onlyField(content.key()), description);
        }
        if (name.equals("topic")) {
            return OF_TOPIC;
        }
        if (name.startsWith("headers.") && !rest.isEmpty()) {
            return (record, content) -> required(RecordValues.header(record, rest), description);
        }
        if (name.startsWith("key.")) {
            FieldPath path = FieldPath.parse(rest);
            return (record, content) -> required(RecordValues.at(content.key(), path), description);
        }
        if (name.startsWith("value.")) {
            FieldPath path = FieldPath.parse(rest);
            return (record, content) -> {
                if (record.value() == null) {
                    throw new BadRecordException(
                            "A tombstone has no ${" + name + "}, so its document is unknown. Build " + TopicSettings.ID
                                    + " from the key or from headers.");
                }
                return required(content.fields().apply(path), description);
            };
        }
        throw new IllegalArgumentException(
                "The placeholders are ${key}, ${key.PATH}, ${value.PATH}, ${headers.NAME} and ${topic}.");
    }

    private static @Nullable Object onlyField(@Nullable Object key) {
        Collection<?> names = RecordValues.names(key);
        if (names == null) {
            return key;
        }
        if (names.size() != 1) {
            throw new BadRecordException("The key has " + names.size() + " fields. Say in " + TopicSettings.ID
                    + " which make the id, as in ${key.region}:${key.number}.");
        }
        return RecordValues.field(key, names.iterator().next());
    }

    private static String required(@Nullable Object value, String description) {
        String text = value == null ? "" : RecordValues.text(value, description);
        if (text.isEmpty()) {
            throw new BadRecordException(description + " is missing or empty.");
        }
        return text;
    }
}
