// SPDX-License-Identifier: Apache-2.0
package io.couchflow.smt;

import io.couchflow.errors.CouchflowException;
import io.couchflow.tables.TableSettings;
import io.couchflow.tables.catalog.Catalog;
import io.couchflow.tables.flatten.Contradictions;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.common.config.ConfigException;
import org.apache.kafka.common.config.types.Password;

/**
 * Refuses, when Connect validates a connector, a {@code columns} setting that the catalog contradicts.
 *
 * <p>Connect has no hook to validate a transform. It does show a recommender the transform's other settings, but only
 * those that are defined, and it reports what that throws.
 */
final class DeclarationCheck implements ConfigDef.Recommender {
    private static final String CATALOG = "catalog.";
    /** Brokers that are away must not hold up the worker's answer. The task then makes the same check. */
    private static final String TIMEOUT_MS = "5000";

    /** The transform's settings with this check. */
    static ConfigDef addTo(ConfigDef settings) {
        ConfigDef checked = new ConfigDef();
        settings.configKeys()
                .values()
                .forEach(key -> checked.define(
                        key.name,
                        key.type,
                        key.defaultValue,
                        key.validator,
                        key.importance,
                        key.documentation,
                        key.group,
                        key.orderInGroup,
                        key.width,
                        key.displayName,
                        key.dependents,
                        key.name.equals(TableSettings.COLUMNS) ? new DeclarationCheck() : key.recommender));
        // As passwords, which Connect does not log.
        ConsumerConfig.configNames().stream()
                .filter(name -> name.matches("security\\.protocol|(ssl|sasl)\\..*"))
                .sorted()
                .forEach(name -> checked.defineInternal(
                        CATALOG + name, ConfigDef.Type.PASSWORD, null, ConfigDef.Importance.LOW));
        return checked;
    }

    @Override
    public List<Object> validValues(String name, Map<String, Object> parsed) {
        Map<String, Object> given = new HashMap<>();
        parsed.forEach((key, value) -> {
            if (value != null) {
                given.put(key, value instanceof Password password ? password.value() : value);
            }
        });
        given.putAll(
                Map.of(CATALOG + "default.api.timeout.ms", TIMEOUT_MS, CATALOG + "request.timeout.ms", TIMEOUT_MS));
        List<String> problems = contradictions(given);
        if (!problems.isEmpty()) {
            throw new ConfigException(
                    String.join(" ", problems) + " If that table is another pipeline's, give this one a "
                            + TableSettings.CATALOG_TOPIC + " of its own.");
        }
        return List.of();
    }

    private static List<String> contradictions(Map<String, Object> given) {
        try {
            FlattenSettings settings = FlattenSettings.parse(given);
            if (settings.catalog() == null || settings.columns().declarations().isEmpty()) {
                return List.of();
            }
            try (Catalog catalog = settings.catalog().openReadOnly()) {
                return Contradictions.among(
                        catalog.sources().stream()
                                .sorted()
                                .flatMap(source -> catalog.tablesOf(source).stream())
                                .toList(),
                        settings.columns());
            }
        } catch (KafkaException | CouchflowException reportedElsewhere) {
            return List.of();
        }
    }

    @Override
    public boolean visible(String name, Map<String, Object> parsed) {
        return true;
    }
}
