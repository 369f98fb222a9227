// SPDX-License-Identifier: Apache-2.0
package io.couchflow.copy.sql;

import io.couchflow.copy.Destination;
import io.couchflow.copy.SqliteFileName;
import io.couchflow.copy.TargetType;
import io.couchflow.sql.mysql.Mysql;
import io.couchflow.sql.postgresql.Postgresql;
import io.couchflow.sql.sqlite.Sqlite;
import java.util.List;
import java.util.Map;

/** Registers each SQL database as a target. */
public final class SqlTargetTypes {
    private SqlTargetTypes() {}

    public static final class SqliteType implements TargetType {
        @Override
        public List<String> names() {
            return List.of("sqlite", "sqlite3");
        }

        @Override
        public Destination destination(String address, Map<String, String> environment) {
            return new SqlDestination(
                    new Sqlite(SqliteFileName.parse(address.isEmpty() ? "couchflow.sqlite" : address)));
        }
    }

    public static final class PostgresqlType implements TargetType {
        @Override
        public List<String> names() {
            return List.of("postgresql", "postgres");
        }

        @Override
        public Destination destination(String address, Map<String, String> environment) {
            return new SqlDestination(Postgresql.of(address, environment));
        }
    }

    public static final class MysqlType implements TargetType {
        @Override
        public List<String> names() {
            return List.of("mysql");
        }

        @Override
        public Destination destination(String address, Map<String, String> environment) {
            return new SqlDestination(Mysql.of(address, environment));
        }
    }
}
