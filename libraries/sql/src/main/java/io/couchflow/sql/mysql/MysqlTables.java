// SPDX-License-Identifier: Apache-2.0
package io.couchflow.sql.mysql;

import static java.util.stream.Collectors.joining;

import io.couchflow.sql.Dependent;
import io.couchflow.sql.SqlSession;
import io.couchflow.sql.StoredTables;
import io.couchflow.tables.catalog.CatalogEntry.ColumnChange;
import io.couchflow.tables.catalog.Kind;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/** MySQL keeps views and triggers as text, which a rename does not reach. */
final class MysqlTables extends StoredTables {
    private static final String HERE = " WHERE table_schema = DATABASE() AND table_name = ";
    /** In characters. Four such parts fit in InnoDB's longest key. */
    private static final int KEY_PREFIX = 191;

    MysqlTables(SqlSession session) {
        super(
                session,
                "SELECT d.* FROM (SELECT CAST(? AS BINARY) AS t) given, LATERAL ("
                        + part("'index'", "index_name", "GROUP_CONCAT(coalesce(column_name, expression))")
                        + "statistics" + HERE
                        + "t AND index_name <> 'PRIMARY' GROUP BY index_name UNION "
                        + part("'trigger'", "trigger_name", "action_statement") + "triggers"
                        + " WHERE trigger_schema = DATABASE() AND event_object_table = t UNION "
                        + part("'view'", "table_name", "view_definition") + "views"
                        + " WHERE INSTR(CAST(view_definition AS BINARY), CONCAT('`', t, '`')) AND INSTR(view_definition, DATABASE()) UNION "
                        + part("'" + Dependent.NOT_NULL + "'", "column_name", "column_name") + "columns" + HERE
                        + "t AND is_nullable = 'NO' AND column_name NOT IN ('id', '_valid_from') UNION "
                        + part("'generated column'", "column_name", "generation_expression") + "columns" + HERE
                        + "t AND generation_expression <> '' UNION "
                        + part("'foreign key'", "constraint_name", "referenced_column_name") + "key_column_usage"
                        + " WHERE referenced_table_schema = DATABASE() AND referenced_table_name = t) d ORDER BY 1, 2");
    }

    /** The dictionary's columns differ in their collations. */
    private static String part(String type, String name, String text) {
        return "SELECT " + type + ", CAST(" + name + " AS BINARY), CAST(" + text
                + " AS BINARY) FROM information_schema.";
    }

    @Override
    public boolean blocks(Dependent dependent, ColumnChange change) {
        return (change.renames() && dependent.is(Dependent.VIEW, Dependent.TRIGGER, "generated column"))
                || (change.retypes() && dependent.is(Dependent.NOT_NULL, Dependent.FOREIGN_KEY));
    }

    @Override
    protected void retype(String table, String column, String type) {
        empty(table, column);
        String comment = session.query(
                        "SELECT QUOTE(column_comment) FROM information_schema.columns" + HERE + "? AND column_name = ?",
                        table,
                        column)
                .get(0)
                .get(0);
        String sql = alter(table) + " MODIFY " + database.quote(column) + " " + type + " COMMENT " + comment
                + (type.equals(database.type(Kind.TEXT)) ? keysWithPrefix(table, column) : "");
        session.write(connection -> {
            SqlSession.execute(connection, sql);
            return true;
        });
    }

    /** An index can hold only the start of a LONGTEXT. */
    private String keysWithPrefix(String table, String column) {
        Map<String, List<List<String>>> indexes = session
                .query(
                        "SELECT index_name, column_name, sub_part, non_unique, collation, expression FROM information_schema.statistics"
                                + HERE + "? ORDER BY seq_in_index",
                        table)
                .stream()
                .collect(Collectors.groupingBy(part -> part.get(0)));
        Predicate<List<String>> whole =
                part -> part.get(1).equals(column) && part.get(2).isEmpty();
        StringBuilder clauses = new StringBuilder();
        indexes.forEach((name, parts) -> {
            if (parts.stream().anyMatch(whole)) {
                clauses.append(", DROP INDEX " + database.quote(name) + ", ADD "
                        + (parts.get(0).get(3).equals("0") ? "UNIQUE " : "") + "INDEX " + database.quote(name));
                clauses.append(parts.stream()
                        .map(part -> keyPart(part, whole.test(part) ? String.valueOf(KEY_PREFIX) : part.get(2)))
                        .collect(joining(", ", " (", ")")));
            }
        });
        return clauses.toString();
    }

    private String keyPart(List<String> part, String prefix) {
        return (part.get(1).isEmpty() ? "(" + part.get(5) + ")" : database.quote(part.get(1)))
                + (prefix.isEmpty() ? "" : "(" + prefix + ")")
                + (part.get(4).equals("D") ? " DESC" : "");
    }
}
