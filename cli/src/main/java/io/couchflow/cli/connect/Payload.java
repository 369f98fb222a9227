// SPDX-License-Identifier: Apache-2.0
package io.couchflow.cli.connect;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonLocation;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.StreamReadFeature;
import com.google.common.io.Resources;
import io.couchflow.json.Json;
import io.couchflow.json.JsonTree;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.kafka.common.config.ConfigException;

/** What {@code POST /connectors} takes: a connector's name and its settings. */
public record Payload(String name, Map<String, String> config) {
    /** Unlike the feeds' factory, it takes the byte-order mark and the UTF-16 that Windows saves. */
    private static final JsonFactory FACTORY = JsonFactory.builder()
            .enable(StreamReadFeature.STRICT_DUPLICATE_DETECTION)
            .build();

    /** The settings of {@code config/NAME.json}, free to be changed. */
    static Map<String, String> template(String name) {
        try {
            byte[] json = Resources.toByteArray(Resources.getResource(Payload.class, name + ".json"));
            return parse(json, name).get(0).config();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Refuses a name that is given twice. */
    public static List<Payload> read(List<Path> files) {
        List<Payload> payloads =
                files.stream().flatMap(file -> read(file).stream()).toList();
        Set<String> names = new HashSet<>();
        for (Payload payload : payloads) {
            if (!names.add(payload.name())) {
                throw new ConfigException("Two payloads have the name " + Json.quote(payload.name()) + ".");
            }
        }
        return payloads;
    }

    /** A file holds one payload, or an array of them. The name {@code -} is standard input. */
    private static List<Payload> read(Path file) {
        String shown = Json.quote(file.toString());
        try {
            return parse(file.toString().equals("-") ? System.in.readAllBytes() : Files.readAllBytes(file), shown);
        } catch (NoSuchFileException e) {
            throw new ConfigException("There is no file " + shown + ".");
        } catch (IOException e) {
            throw new ConfigException(shown + " is not a readable file.");
        }
    }

    private static List<Payload> parse(byte[] json, String shown) throws IOException {
        try (JsonParser parser = FACTORY.createParser(json)) {
            JsonTree tree = JsonTree.read(parser);
            if (parser.nextToken() != null) {
                throw new ConfigException(
                        shown + " has more after the end of its JSON. Put several payloads in an array.");
            }
            List<JsonTree> payloads = tree.elements().isEmpty() ? List.of(tree) : tree.elements();
            return payloads.stream().map(payload -> of(payload, shown)).toList();
        } catch (JsonProcessingException e) {
            throw new ConfigException(shown + " " + fault(e) + ".");
        }
    }

    /** Jackson's own message is left out, because it may quote a password. */
    private static String fault(JsonProcessingException e) {
        String said = String.valueOf(e.getOriginalMessage());
        JsonLocation at = e.getLocation();
        return (said.startsWith("Duplicate")
                        ? "has the same key a second time"
                        : said.startsWith("Invalid UTF-8") ? "is not UTF-8 text" : "is not valid JSON")
                + (at == null ? "" : " at line " + at.getLineNr() + ", column " + at.getColumnNr());
    }

    private static Payload of(JsonTree payload, String shown) {
        Map<String, String> config = payload.path("config").texts();
        String name = payload.text("name").strip();
        if (name.isEmpty() || !config.containsKey(Connector.CLASS)) {
            throw new ConfigException(shown + " is not a payload, which is {\"name\": ..., \"config\": {\""
                    + Connector.CLASS + "\": ...}}.");
        }
        if (!payload.text("initial_state").strip().matches("(?i)|running")) {
            throw new ConfigException(
                    shown + " has an initial_state, but deploy starts every connector. Post it with curl.");
        }
        for (String key : config.keySet()) {
            Object value = payload.path("config", key).value();
            if (value == null || value instanceof Map || value instanceof List) {
                throw new ConfigException(shown + ": the value of " + Json.quote(key) + " must be a string.");
            }
        }
        return new Payload(name, config);
    }

    /** The settings as a worker stores them. */
    Map<String, String> namedConfig() {
        Map<String, String> named = new LinkedHashMap<>(config);
        named.put("name", name);
        return named;
    }

    /** What the workers' config providers must supply. A script's own {@code ${}} is not that. */
    List<String> references() {
        return config.entrySet().stream()
                .filter(setting -> !setting.getKey().endsWith(".script"))
                .flatMap(setting -> Secrets.referencesIn(setting.getValue()))
                .distinct()
                .toList();
    }

    @Override
    public String toString() {
        return name;
    }
}
