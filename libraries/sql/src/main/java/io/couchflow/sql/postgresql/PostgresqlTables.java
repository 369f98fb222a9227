// SPDX-License-Identifier: Apache-2.0
package io.couchflow.sql.postgresql;

import io.couchflow.sql.Dependent;
import io.couchflow.sql.SqlDatabase;
import io.couchflow.sql.SqlSession;
import io.couchflow.sql.StoredTables;
import io.couchflow.tables.catalog.CatalogEntry.ColumnChange;
import java.sql.SQLException;
import java.sql.Savepoint;
import java.util.Optional;

/** PostgreSQL records what uses each column. It carries a rename into all of that, and a retype into indexes and checks. */
final class PostgresqlTables extends StoredTables {
    private static final String DEPENDENTS = """
            WITH t AS (SELECT oid, relacl, relowner FROM pg_class WHERE oid = to_regclass(quote_ident(?)))
            SELECT type, name, string_agg(used, ' ') FROM (
              SELECT CASE WHEN r.rulename = '_RETURN' THEN 'view' WHEN k.contype = 'f' AND k.conrelid <> t.oid THEN 'foreign key'
                  WHEN k.oid IS NOT NULL THEN 'constraint' WHEN o.type = 'default value' AND d.deptype = 'a' THEN 'default of'
                  WHEN o.type = 'default value' THEN 'generated column' ELSE o.type END,
                CASE WHEN r.rulename = '_RETURN' THEN (SELECT CASE WHEN pg_table_is_visible(oid) THEN relname::text
                    ELSE oid::regclass::text END FROM pg_class WHERE oid = r.ev_class)
                  ELSE coalesce(o.name, k.conname::text, regexp_replace(o.identity, '^for | on .*', '')) END,
                a.attname::text
              FROM t JOIN pg_depend d ON refclassid = 'pg_class'::regclass AND refobjid = t.oid AND deptype IN ('a', 'n')
              CROSS JOIN pg_identify_object(d.classid, d.objid, d.objsubid) o
              LEFT JOIN pg_attribute a ON a.attrelid = t.oid AND a.attnum = d.refobjsubid
              LEFT JOIN pg_rewrite r ON d.classid = 'pg_rewrite'::regclass AND r.oid = d.objid
              LEFT JOIN pg_constraint k ON d.classid = 'pg_constraint'::regclass AND k.oid = d.objid
              WHERE (r.oid IS NULL OR r.ev_class <> t.oid OR r.rulename <> '_RETURN') AND coalesce(k.contype, 'c') NOT IN ('p', 'n')
                AND NOT (o.type = 'default value' AND a.attname = 'id')
              UNION SELECT 'NOT NULL on', attname, attname FROM t JOIN pg_attribute ON attrelid = t.oid
              WHERE attnotnull AND attnum > 0 AND NOT EXISTS (SELECT FROM pg_index WHERE indrelid = t.oid AND indisprimary AND attnum = ANY (indkey))
              UNION SELECT 'grant to', CASE grantee WHEN 0 THEN 'PUBLIC' ELSE pg_get_userbyid(grantee)::text END, NULL
              FROM t LEFT JOIN pg_attribute ON attrelid = t.oid AND attacl IS NOT NULL, aclexplode(relacl || attacl) WHERE grantee <> relowner
            ) found (type, name, used) GROUP BY 1, 2 ORDER BY 1, 2""";

    PostgresqlTables(SqlSession session) {
        super(session, DEPENDENTS);
    }

    @Override
    public boolean bindsViews() {
        return true;
    }

    @Override
    public boolean blocks(Dependent dependent, ColumnChange change) {
        return change.retypes() && !dependent.is(Dependent.INDEX, "constraint", "default of", "statistics object");
    }

    /** Whether an expression in an index or a check takes the new type is tried on an empty twin of the table. */
    @Override
    public Optional<String> objection(String table, ColumnChange change) {
        return session.write(connection -> {
            Savepoint before = connection.setSavepoint();
            try {
                SqlSession.execute(
                        connection,
                        "CREATE TEMPORARY TABLE couchflow_trial (LIKE " + database.quote(table) + " INCLUDING ALL); "
                                + retyping("couchflow_trial", change.column(), database.type(change.newKind())));
                return Optional.empty();
            } catch (SQLException e) {
                return database.classify(e) == SqlDatabase.ErrorKind.DENIED
                        ? Optional.empty()
                        : String.valueOf(e.getMessage()).lines().findFirst();
            } finally {
                connection.rollback(before);
            }
        });
    }

    @Override
    protected void retype(String table, String column, String type) {
        session.update(retyping(table, column, type));
    }

    private String retyping(String table, String column, String type) {
        return alter(table) + " ALTER COLUMN " + database.quote(column) + " TYPE " + type + " USING NULL";
    }
}
