// SPDX-License-Identifier: Apache-2.0
package io.couchflow.cli.config;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.couchflow.cli.connect.Secrets;
import io.couchflow.copy.UserFile;
import io.couchflow.errors.SettingsException;
import io.couchflow.json.Json;
import java.net.URLEncoder;
import java.nio.file.Path;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Fills in what Kafka's config providers would. A worker leaves a reference that it cannot resolve in the value, where
 * this refuses it.
 *
 * @param folder where relative paths begin
 * @param forWorkers whether the values go into payloads, in which a secret's reference is the workers' to resolve
 */
record References(Map<String, String> environment, Path folder, boolean forWorkers) {
    private static final Pattern REFERENCE = Pattern.compile("\\$\\{([^}]*)(}?)|^\\$[A-Z_]\\w*(?=/|$)");
    private static final Pattern PARTS = Pattern.compile("env:([^:]+)|(file|directory):(.+):([^:]+)");

    String resolve(PropertyLine line) {
        String value = line.value();
        if (forWorkers && Secrets.isSecret(line.key()) && Secrets.isReference(value)) {
            return value;
        }
        return REFERENCE.matcher(value).replaceAll(found -> {
            Matcher parts = PARTS.matcher("}".equals(found.group(2)) ? found.group(1) : "");
            if (!parts.matches()) {
                throw line.refusal("A reference is ${env:NAME}, ${file:PATH:KEY} or ${directory:PATH:FILE}.");
            }
            boolean passwordInUrl = value.startsWith(":", found.start() - 1) && value.startsWith("@", found.end());
            try {
                return Matcher.quoteReplacement(
                        forWorkers && passwordInUrl ? URLEncoder.encode(found.group(), UTF_8) : lookUp(parts));
            } catch (SettingsException e) {
                throw line.refusal(String.valueOf(e.getMessage()));
            }
        });
    }

    private String lookUp(Matcher parts) {
        String variable = parts.group(1);
        if (variable != null) {
            return require(environment.getOrDefault(variable, ""), "The variable " + Json.quote(variable));
        }
        Path path = folder.resolve(parts.group(3));
        String key = parts.group(4);
        return require(
                parts.group(2).equals("file")
                        ? UserFile.read(path).properties().getProperty(key, "")
                        : UserFile.read(path.resolve(key)).text(),
                Json.quote(key) + " in " + Json.quote(path.toString()));
    }

    /** An empty value would silently stand for a setting's default. */
    private static String require(String value, String subject) {
        if (value.isBlank()) {
            throw new SettingsException(subject + " is missing or empty.");
        }
        return value.strip();
    }
}
