// SPDX-License-Identifier: Apache-2.0
package io.couchflow.tables.flatten;

import io.couchflow.tables.catalog.Column;
import io.couchflow.tables.catalog.Kind;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * How Elasticsearch and OpenSearch index a table's rows, as Maps to be written as JSON. Left to themselves they take a
 * string for a date and then refuse the next one, and keep fractions in 32 bits.
 *
 * <p>A row's body has its columns without the nulls. A decimal, date or timestamp is written as text.
 */
public final class SearchMapping {
    /** The keys that a body may not have at its top. */
    static final Set<String> METADATA_FIELDS = Set.of(
            "_id",
            "_index",
            "_source",
            "_routing",
            "_version",
            "_seq_no",
            "_field_names",
            "_ignored",
            "_tier",
            "_doc_count",
            "_data_stream_timestamp",
            "_feature",
            "_ignored_source",
            "_index_mode",
            "_inference_fields",
            "_nested_path",
            "_size",
            "_ts_routing_hash",
            "_tsid",
            // Fields of Lucene's that the engine adds.
            "_primary_term",
            "_recovery_source",
            "_tombstone",
            "__soft_deletes");

    /** The longest text that is sure to fit in one of Lucene's terms. */
    private static final int MAX_KEYWORD_CHARS = 8191;
    /** A text column counts twice, and a table may have 1500 columns. */
    private static final int MAX_FIELDS = 4000;

    private static final Map<String, Object> KEYWORD = Map.of("type", "keyword", "ignore_above", MAX_KEYWORD_CHARS);

    private SearchMapping() {}

    /** The body that creates an index, or the {@code template} of an index template. */
    public static Map<String, Object> index(List<Column> columns) {
        return withSettings(mappings(columns));
    }

    /** The body that creates an index of {@link SearchDocument}s. A field that began with 1 may go on with 1.5. */
    public static Map<String, Object> nestedIndex() {
        return withSettings(mappings(
                List.of(dynamic("string", Kind.TEXT), dynamic("double", Kind.NUMBER), dynamic("long", Kind.NUMBER)),
                Map.of(
                        SearchDocument.REV, KEYWORD,
                        SearchDocument.FULL_ID, KEYWORD,
                        SearchDocument.REFUSAL, KEYWORD,
                        SearchDocument.TEXT, Map.of("type", "text"))));
    }

    /** The fields that settings add to an index of {@link SearchDocument}s. */
    public static Map<String, Object> systemFields(SystemColumns system) {
        Map<String, Object> fields = new HashMap<>();
        system.names()
                .forEach((role, name) -> fields.put(
                        name,
                        switch (role) {
                            case SYNCED_AT -> field(Kind.TIMESTAMP);
                            case DELETED -> field(Kind.BOOLEAN);
                            default -> KEYWORD;
                        }));
        return fields;
    }

    private static Map<String, Object> withSettings(Map<String, Object> mappings) {
        return Map.of("settings", Map.of("index.mapping.total_fields.limit", MAX_FIELDS), "mappings", mappings);
    }

    /**
     * The body of {@code PUT /index/_mapping}. A column that is not listed is mapped by its first value, which is
     * right for text, JSON, booleans, bigints, and numbers that are written with a point.
     */
    public static Map<String, Object> mappings(List<Column> columns) {
        Map<String, Object> properties = new HashMap<>(Map.of(Column.ID, KEYWORD, Column.REV, KEYWORD));
        columns.forEach(column -> properties.put(column.name(), field(column.kind())));
        return mappings(List.of(dynamic("string", Kind.TEXT), dynamic("double", Kind.NUMBER)), properties);
    }

    private static Map<String, Object> mappings(List<Map<String, Object>> templates, Map<String, Object> properties) {
        return Map.of("date_detection", false, "dynamic_templates", templates, "properties", properties);
    }

    private static Map<String, Object> dynamic(String jsonType, Kind kind) {
        return Map.of(jsonType, Map.of("match_mapping_type", jsonType, "mapping", field(kind)));
    }

    /** The mapping of one column. */
    public static Map<String, Object> field(Kind kind) {
        return switch (kind.type()) {
            case TEXT, JSON -> Map.of("type", "text", "fields", Map.of("keyword", KEYWORD));
            case BOOLEAN -> Map.of("type", "boolean");
            case NUMBER, DECIMAL -> Map.of("type", "double");
            case BIGINT -> Map.of("type", "long");
            case DATE, TIMESTAMP -> Map.of("type", "date");
        };
    }
}
