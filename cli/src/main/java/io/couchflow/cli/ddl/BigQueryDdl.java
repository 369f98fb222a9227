// SPDX-License-Identifier: Apache-2.0
package io.couchflow.cli.ddl;

import io.couchflow.tables.catalog.Column;
import io.couchflow.tables.catalog.Kind;
import io.couchflow.tables.flatten.AsciiNames;
import java.util.ArrayList;
import java.util.List;
import org.apache.kafka.common.config.ConfigException;

/**
 * BigQuery's tables, which only ever gain rows, each with a view of every document's latest state.
 *
 * @param dataset with or without its project
 */
record BigQueryDdl(String dataset) {
    BigQueryDdl {
        if (!dataset.matches("([\\w.:-]+\\.)?\\w+")) {
            throw new ConfigException("Give --dataset as DATASET or PROJECT.DATASET.");
        }
    }

    /** For the BigQuery sink, with {@code deletes=row} and {@code ascii.names=true}. */
    List<String> ofRows(SinkTable table) {
        List<String> columns = new ArrayList<>(List.of(
                "id STRING NOT NULL", "rev STRING", Column.DELETED + " BOOL NOT NULL", Column.SEQUENCE + " INT64"));
        List<String> names = AsciiNames.of(table.columns());
        table.columns().stream()
                .filter(column -> column.role() != Column.Role.DELETED)
                .forEach(column -> columns.add("`" + names.get(column.position()) + "` " + type(column.kind())));
        return tableAndView(table.name(), columns, "id", Column.SEQUENCE, Column.DELETED);
    }

    /** For a subscription to messages of {@code value.format=message}. BigQuery's JSON type would round numbers. */
    List<String> ofMessages() {
        List<String> columns = List.of(
                "topic STRING NOT NULL",
                "id STRING NOT NULL",
                "sequence INT64 NOT NULL",
                "source_sequence STRING",
                "deleted BOOL NOT NULL",
                "data STRING");
        return tableAndView("couchflow_changes", columns, "topic, id", "sequence", "deleted");
    }

    /** A change can arrive twice, and out of order. */
    private List<String> tableAndView(String table, List<String> columns, String key, String sequence, String deleted) {
        String path = dataset + "." + table;
        return List.of(
                "CREATE TABLE IF NOT EXISTS `%s` (\n  %s\n) CLUSTER BY %s"
                        .formatted(path, String.join(",\n  ", columns), key),
                """
                CREATE OR REPLACE VIEW `%s__latest` AS
                SELECT * EXCEPT (%s) FROM `%s`
                QUALIFY ROW_NUMBER() OVER (PARTITION BY %s ORDER BY %s DESC) = 1 AND NOT %s""".formatted(path, deleted, path, key, sequence, deleted));
    }

    private static String type(Kind kind) {
        return switch (kind.type()) {
            case TEXT, JSON -> "STRING";
            case BOOLEAN -> "BOOL";
            case NUMBER -> "FLOAT64";
            case BIGINT -> "INT64";
            case DECIMAL -> "BIGNUMERIC";
            case DATE -> "DATE";
            case TIMESTAMP -> "TIMESTAMP";
        };
    }
}
