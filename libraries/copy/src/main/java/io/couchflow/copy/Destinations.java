// SPDX-License-Identifier: Apache-2.0
package io.couchflow.copy;

import com.google.common.base.Strings;
import io.couchflow.copy.elastic.ElasticDestination;
import io.couchflow.copy.sql.SqlDestination;
import io.couchflow.sql.mysql.Mysql;
import io.couchflow.sql.postgresql.Postgresql;
import io.couchflow.sql.sqlite.Sqlite;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.kafka.common.config.ConfigException;

/** Finds the destination that a user means. */
public final class Destinations {
    /** Whatever may hold a password is an address, and so is never shown as the name of a file. */
    private static final Pattern SCHEME = Pattern.compile("(?s)(.*?)://.*|[^/\\\\]*:[^/\\\\].*@.*");

    private Destinations() {}

    /**
     * The type follows from the address, and the address from the type and the environment.
     *
     * @param type empty, or sqlite, postgresql, mysql or elasticsearch
     * @param address empty, or a file or URL
     */
    public static Destination of(String type, String address, Map<String, String> environment) {
        Matcher url = SCHEME.matcher(address);
        String implied = url.matches() ? known(Strings.nullToEmpty(url.group(1))) : "sqlite";
        String chosen = type.isEmpty() ? implied : known(type);
        if (!address.isEmpty() && (!chosen.equals(implied) || (url.matches() && chosen.equals("sqlite")))) {
            throw new ConfigException("--output is not the address of a database of the type " + chosen + ".");
        }
        return switch (chosen) {
            case "postgresql" -> new SqlDestination(Postgresql.of(address, environment));
            case "mysql" -> new SqlDestination(Mysql.of(address, environment));
            case "elasticsearch" -> ElasticDestination.of(address, environment);
            default -> new SqlDestination(new Sqlite(SqliteFileName.parse(address.isEmpty() ? "couchflow.sqlite" : address)));
        };
    }

    private static String known(String name) {
        return switch (name.toLowerCase(Locale.ROOT).replaceFirst("^jdbc:", "")) {
            case "sqlite", "sqlite3" -> "sqlite";
            case "postgresql", "postgres" -> "postgresql";
            case "mysql" -> "mysql";
            case "elasticsearch", "opensearch", "http", "https" -> "elasticsearch";
            default ->
                throw new ConfigException("The target's type is sqlite, postgresql, mysql or elasticsearch. Its"
                        + " address is a file, or begins with postgresql://, mysql://, http:// or https://.");
        };
    }
}
