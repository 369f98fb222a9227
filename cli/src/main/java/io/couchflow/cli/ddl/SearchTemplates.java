// SPDX-License-Identifier: Apache-2.0
package io.couchflow.cli.ddl;

import io.couchflow.tables.catalog.Column;
import io.couchflow.tables.catalog.Kind;
import io.couchflow.tables.flatten.SearchMapping;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;

/** The index templates for Confluent's Elasticsearch sink, which names an index after its table. */
final class SearchTemplates {
    /** Above Elasticsearch's own. It refuses two that overlap at one priority, so a longer prefix ranks higher. */
    private static final int PRIORITY = 1000;

    private static final int EXACT_NAME = 1000;
    /** Their values are text, so only the catalog can tell what they are. */
    private static final Set<Kind.Type> DECLARED = Set.of(Kind.Type.DECIMAL, Kind.Type.DATE, Kind.Type.TIMESTAMP);

    private SearchTemplates() {}

    /** Their bodies by name: one for every table with the prefix, now or later, and one for each that needs its own. */
    static Map<String, Object> of(String topicPrefix, List<SinkTable> tables) {
        String prefix =
                index(topicPrefix.toLowerCase(Locale.ROOT).replace("-", "").replace('.', '_'));
        Map<String, Object> templates = new LinkedHashMap<>();
        if (!prefix.isEmpty()) {
            templates.put("couchflow-prefix-" + prefix, template(prefix + "*", prefix.length(), List.of()));
        }
        for (SinkTable table : tables) {
            String index = index(table.name());
            List<Column> declared = table.columns().stream()
                    .filter(column -> DECLARED.contains(column.kind().type()))
                    .toList();
            if (!declared.isEmpty() || prefix.isEmpty() || !index.startsWith(prefix)) {
                templates.put("couchflow-index-" + index, template(index, EXACT_NAME, declared));
            }
        }
        return templates;
    }

    /** The sink drops a leading underscore. */
    private static String index(String table) {
        return table.replaceFirst("^_", "");
    }

    private static Map<String, Object> template(String pattern, int rank, List<Column> columns) {
        return Map.of(
                "index_patterns", List.of(pattern),
                "priority", PRIORITY + rank,
                "template", SearchMapping.index(columns));
    }
}
