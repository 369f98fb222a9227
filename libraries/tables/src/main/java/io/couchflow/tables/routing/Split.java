// SPDX-License-Identifier: Apache-2.0
package io.couchflow.tables.routing;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonParser;
import com.google.common.base.Strings;
import io.couchflow.json.FieldPath;
import io.couchflow.json.Json;
import io.couchflow.tables.flatten.Redactor;
import java.io.IOException;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.kafka.common.config.ConfigException;
import org.jspecify.annotations.Nullable;

/** How a database's documents are spread over tables. */
public sealed interface Split {
    Split NONE = new None();

    /**
     * The split value, or null for the base table.
     *
     * @param json the document, or null for a delete
     */
    @Nullable
    String valueOf(String id, byte @Nullable [] json);

    /** One table for all. */
    record None() implements Split {
        @Override
        public @Nullable String valueOf(String id, byte @Nullable [] json) {
            return null;
        }
    }

    /** By the first group of a pattern that is looked for in the id, or by the whole match if it has no group. */
    record ByIdPattern(Pattern pattern) implements Split {
        @Override
        public @Nullable String valueOf(String id, byte @Nullable [] json) {
            Matcher found = pattern.matcher(id);
            return found.find() ? Strings.emptyToNull(found.group(Math.min(1, found.groupCount()))) : null;
        }
    }

    /**
     * By the first of some fields that has a value. A document can leave its table, and a delete does not say which it
     * was in. A masked field gives its hash.
     */
    record ByField(List<FieldPath> paths, Redactor redactor) implements Split {
        public ByField {
            for (FieldPath path : paths) {
                if (redactor.excludes(path)) {
                    throw new ConfigException("exclude leaves out " + Json.quote(path.toString())
                            + ", but split.field would name tables after its values. Take it out of one of them,"
                            + " or move it from exclude to mask, which names the tables after hashes.");
                }
            }
        }

        public ByField(FieldPath path) {
            this(List.of(path), Redactor.NONE);
        }

        @Override
        public @Nullable String valueOf(String id, byte @Nullable [] json) {
            for (int i = 0; json != null && i < paths.size(); i++) {
                try (JsonParser parser = Json.FACTORY.createParser(json)) {
                    parser.nextToken();
                    String value = valueIn(parser, paths.get(i), 0, json);
                    if (value != null && !value.isEmpty()) {
                        return value;
                    }
                } catch (IOException e) {
                    throw Json.unreadable(id, Json.fault(e));
                }
            }
            return null;
        }

        /** Of a repeated key the last counts, as in the row. Decodes nothing on the way, and stops as soon as it can. */
        private @Nullable String valueIn(JsonParser parser, FieldPath path, int depth, byte[] json) throws IOException {
            boolean atEnd = depth == path.keys().size();
            String value = atEnd ? parser.getValueAsString() : null;
            if (atEnd || !parser.isExpectedStartObjectToken()) {
                parser.skipChildren();
                return value != null && redactor.masks(path) ? redactor.mask(parser) : value;
            }
            String key = path.keys().get(depth);
            boolean mayStop = depth == 0;
            for (String name = parser.nextFieldName(); name != null; name = parser.nextFieldName()) {
                parser.nextToken();
                if (name.equals(key)) {
                    value = valueIn(parser, path, depth + 1, json);
                    if (mayStop && !mayRecur(key, json, Json.offset(parser))) {
                        break;
                    }
                    mayStop = false;
                }
                parser.skipChildren();
            }
            return value;
        }

        private static boolean mayRecur(String key, byte[] json, int from) {
            String rest = new String(json, from, json.length - from, ISO_8859_1);
            return rest.indexOf('\\') >= 0 || rest.contains(new String(key.getBytes(UTF_8), ISO_8859_1));
        }
    }
}
