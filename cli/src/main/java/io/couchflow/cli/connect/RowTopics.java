// SPDX-License-Identifier: Apache-2.0
package io.couchflow.cli.connect;

import static io.couchflow.cli.connect.PipelinePayloads.FLATTEN;

import io.couchflow.tables.TableSettings;
import io.couchflow.tables.routing.TopicCreator;
import java.util.List;
import java.util.Map;

/** Moves FlattenDocument from a sink to its source, so that the topics between them hold rows. */
final class RowTopics {
    /** A sink of the usual prefix would take rows for documents. */
    static final String PREFIX = "rows_";

    private static final String JSON_CONVERTER = "org.apache.kafka.connect.json.JsonConverter";
    private static final String KEY_FORMAT = FLATTEN + "key.format";

    private RowTopics() {}

    static void flattenAtSource(Map<String, String> source, Map<String, String> sink) {
        source.keySet().removeIf(setting -> setting.startsWith("catalog."));
        sink.forEach((setting, value) -> {
            if (setting.startsWith(FLATTEN)) {
                source.put(setting, value);
            }
        });
        // Only FlattenDocument knows the topics of rows.
        for (String setting : List.copyOf(source.keySet())) {
            if (setting.startsWith(TopicCreator.DEFAULTS)) {
                source.put(FLATTEN + setting, source.get(setting));
            } else if (setting.equals(TopicCreator.OPTIONAL_SETTINGS)) {
                source.put(FLATTEN + setting, source.remove(setting));
            }
        }
        boolean structs = !"map".equals(source.get(FLATTEN + "value.format"));
        for (Map<String, String> config : List.of(source, sink)) {
            if (!"string".equals(source.get(KEY_FORMAT))) {
                config.put("key.converter", JSON_CONVERTER);
                config.put("key.converter.schemas.enable", "true");
            }
            config.put("value.converter", JSON_CONVERTER);
            config.put("value.converter.schemas.enable", String.valueOf(structs));
        }
        if (sink.getOrDefault(Connector.CLASS, "").startsWith("io.debezium.")) {
            flattenOnlyTombstones(sink);
        } else {
            sink.keySet().removeIf(setting -> setting.startsWith("transforms"));
        }
    }

    /**
     * Debezium's sink fails on a plain tombstone for a table that it has not made, and a script that removes a document
     * sends one. FlattenDocument prevents that. It gets no catalog, where it would claim each topic's name a second time.
     */
    private static void flattenOnlyTombstones(Map<String, String> sink) {
        sink.keySet()
                .removeIf(setting -> setting.startsWith(FLATTEN)
                        && !List.of(FLATTEN + "type", KEY_FORMAT).contains(setting));
        sink.put(FLATTEN + TableSettings.COLUMNS, "unused:text");
        sink.put(FLATTEN + "predicate", "tombstone");
        sink.put("predicates", "tombstone");
        sink.put("predicates.tombstone.type", "org.apache.kafka.connect.transforms.predicates.RecordIsTombstone");
    }
}
