// SPDX-License-Identifier: Apache-2.0
package io.couchflow.couchdb.mango;

import com.fasterxml.jackson.core.JsonParser;
import io.couchflow.json.Json;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A Mango selector, which gives the verdict of CouchDB's {@code _changes?filter=_selector}. Threads may share one. */
public final class Selector {
    /** A document cannot be judged. The message says why, and holds nothing from it. */
    public static final class NoVerdict extends RuntimeException {
        NoVerdict(String cause) {
            super(cause, null, false, false);
        }
    }

    private final Condition condition;
    private final Set<String> fields;
    private final boolean readsWholeDocument;

    private Selector(Map<?, ?> selector) {
        SelectorCompiler compiler = new SelectorCompiler();
        condition = compiler.compile(selector);
        fields = compiler.topLevelFields();
        readsWholeDocument = compiler.readsWholeDocument();
    }

    /** Throws an IllegalArgumentException that names what is invalid, or cannot be evaluated here. */
    public static Selector parse(String json) {
        if (!(JsonValues.parse(json) instanceof Map<?, ?> selector)) {
            throw new IllegalArgumentException("A selector is a JSON object, such as {\"type\": \"order\"}.");
        }
        return new Selector(selector);
    }

    /** Takes a JSON object, and reads no further than the last field that the selector needs. */
    public boolean matches(byte[] document) {
        Map<String, @Nullable Object> found = new LinkedHashMap<>();
        try (JsonParser parser = Json.FACTORY.createParser(document)) {
            parser.nextToken();
            String field;
            while ((readsWholeDocument || found.size() < fields.size()) && (field = parser.nextFieldName()) != null) {
                parser.nextToken();
                if (reads(field)) {
                    found.put(field, JsonValues.read(parser));
                } else {
                    parser.skipChildren();
                }
            }
        } catch (IOException e) {
            throw new UncheckedIOException(new IOException("A document " + Json.fault(e) + "."));
        }
        return condition.test(found);
    }

    /** Whether the verdict can depend on a field at the top of the document. */
    public boolean reads(String topLevelField) {
        return readsWholeDocument || fields.contains(topLevelField);
    }
}
