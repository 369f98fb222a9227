// SPDX-License-Identifier: Apache-2.0
package io.couchflow.sql.postgresql;

import io.couchflow.sql.SqlSession;
import io.couchflow.sql.TransactionKind;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.postgresql.PGConnection;

/**
 * The server's settings, which each transaction makes for itself. A pooler refuses them at the start of a connection,
 * or drops them, and would hand those of a session on to its other clients.
 */
final class PostgresqlSettings {
    static final String ALTER_LOCK_TIMEOUT = "500ms";

    /** A word of libpq's {@code options}, in which a backslash keeps a space. */
    private static final Pattern OPTION =
            Pattern.compile("(?:-c\\s*|--)([\\w.-]+)=((?:\\\\.|\\S)*+)|(?:\\\\.|\\S)++", Pattern.DOTALL);

    /** What SET TRANSACTION sets. The server takes these only before a transaction's first query. */
    private static final List<String> MODES =
            List.of("transaction_isolation", "transaction_read_only", "transaction_deferrable");

    private final Map<String, String> given = new LinkedHashMap<>();
    private final List<String> forStartUp = new ArrayList<>();

    PostgresqlSettings(Map<String, String> options) {
        for (Matcher word = OPTION.matcher(options.getOrDefault("options", "")); word.find(); ) {
            if (word.group(1) == null) {
                forStartUp.add(word.group());
            } else {
                // A default would come too late for the transaction that sets it.
                given.put(
                        word.group(1)
                                .toLowerCase(Locale.ROOT)
                                .replace('-', '_')
                                .replaceFirst("^default_(?=transaction_)", ""),
                        word.group(2).replaceAll("(?s)\\\\(.)", "$1"));
            }
        }
        String schema = options.get("currentSchema");
        if (schema != null) {
            given.put("search_path", schema);
        }
    }

    /** The words of {@code options} that are no settings, such as the {@code endpoint=} by which a proxy routes. */
    String forStartUp() {
        return String.join(" ", forStartUp);
    }

    void begin(Connection connection, TransactionKind kind) throws SQLException {
        Map<String, String> settings = new LinkedHashMap<>();
        if (kind != TransactionKind.USER) {
            settings.put("transaction_isolation", "read committed");
            settings.put("lock_timeout", "10s");
            // A limit that suits one row would fail the same page for ever.
            settings.put("statement_timeout", "0");
            if (connection.getMetaData().getDatabaseMajorVersion() >= 17) {
                settings.put("transaction_timeout", "0");
            }
            // So that the server frees what a run holds if that hangs, or its machine vanishes.
            settings.put(
                    "idle_in_transaction_session_timeout",
                    kind == TransactionKind.ALTER ? "10s" : kind == TransactionKind.WRITE ? "60s" : "10min");
            settings.put("tcp_keepalives_idle", "30");
            settings.put("tcp_keepalives_interval", "5");
        }
        settings.putAll(given);
        if (kind == TransactionKind.ALTER) {
            settings.put("lock_timeout", ALTER_LOCK_TIMEOUT);
        }
        if (settings.isEmpty()) {
            return;
        }
        StringBuilder modes = new StringBuilder();
        for (String mode : MODES) {
            String value = settings.remove(mode);
            if (value != null) {
                String literal = connection.unwrap(PGConnection.class).escapeLiteral(value);
                modes.append("SET LOCAL " + mode + " = '" + literal + "'; ");
            }
        }
        String sql =
                modes + "SELECT " + String.join(", ", Collections.nCopies(settings.size(), "set_config(?, ?, true)"));
        Object[] values = settings.entrySet().stream()
                .flatMap(setting -> Stream.of(setting.getKey(), setting.getValue()))
                .toArray();
        connection.setAutoCommit(false);
        try (PreparedStatement statement = connection.prepareStatement(sql)) {
            SqlSession.bind(statement, values).execute();
        }
    }
}
