// SPDX-License-Identifier: Apache-2.0
package io.couchflow.sql;

import static java.util.Objects.requireNonNullElse;

import com.google.common.base.Strings;
import io.couchflow.json.Json;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Predicate;
import okhttp3.HttpUrl;
import org.apache.kafka.common.config.ConfigException;

/**
 * The parts of {@code scheme://user:password@host:port/database?name=value}. A part that is left out is empty.
 * The text form has no password.
 */
public record SqlUrl(
        String user,
        String password,
        String host,
        String port,
        String database,
        Map<String, String> options,
        boolean secretInQuery) {
    private static final String NO_HOST = "none.invalid";
    public static final SqlUrl EMPTY = new SqlUrl("", "", "", "", "", Map.of());

    public SqlUrl(
            String user, String password, String host, String port, String database, Map<String, String> options) {
        this(user, password, host, port, database, options, false);
    }

    /** The message never repeats the text: it may hold a password. */
    public static SqlUrl parse(String text, String example) {
        int start = text.indexOf("://");
        // HttpUrl would take the database of postgresql:///shop for the host.
        HttpUrl url = start < 0
                ? null
                : HttpUrl.parse(
                        "http" + text.substring(start).strip().replaceFirst("^://([^/]*@)?(?=[/?]|$)", "$0" + NO_HOST));
        if (url == null
                || (url.encodedPath() + url.encodedQuery()).contains("@")
                || url.fragment() != null
                || !url.encodedPath().matches("/[^/]*/*")) {
            throw new ConfigException("Give the target's address as " + example
                    + ". In a password, write / as %2F, ? as %3F, # as %23 and % as %25.");
        }
        Map<String, String> options = new HashMap<>();
        for (int i = 0; i < url.querySize(); i++) {
            String value = Strings.nullToEmpty(url.queryParameterValue(i));
            String earlier = options.put(url.queryParameterName(i), value);
            if (earlier != null && !earlier.equals(value)) {
                throw repeated();
            }
        }
        options.remove("", "");
        return new SqlUrl(
                requireNonNullElse(options.remove("user"), url.username()),
                requireNonNullElse(options.remove("password"), url.password()),
                requireNonNullElse(options.remove("host"), url.host().equals(NO_HOST) ? "" : url.host()),
                requireNonNullElse(
                        options.remove("port"),
                        url.port() == HttpUrl.defaultPort("http") ? "" : Integer.toString(url.port())),
                requireNonNullElse(options.remove("dbname"), url.pathSegments().get(0)),
                options,
                Strings.nullToEmpty(url.query()).matches("(?is).*password\\d*=.*&.*"));
    }

    static ConfigException repeated() {
        return UrlParameters.refusal("gives one parameter twice, with different values");
    }

    /** Refuses unknown parameters. After a password in the query it does not name one, which may be the rest of that password. */
    public void requireOnly(Predicate<String> known) {
        options.keySet().stream().filter(known.negate()).findFirst().ifPresent(name -> {
            throw UrlParameters.refusal(
                    secretInQuery
                            ? "has a parameter that Couchflow cannot honour. In a password, write & as %26"
                            : "has the parameter " + Json.quote(name) + ", which Couchflow cannot honour. Remove it");
        });
    }

    /** Takes each empty part from another. */
    public SqlUrl or(SqlUrl other) {
        Map<String, String> all = new HashMap<>(other.options);
        all.putAll(options);
        return new SqlUrl(
                user.isEmpty() ? other.user : user,
                password.isEmpty() ? other.password : password,
                host.isEmpty() ? other.host : host,
                port.isEmpty() ? other.port : port,
                database.isEmpty() ? other.database : database,
                all,
                secretInQuery);
    }

    public SqlUrl with(Map<String, String> otherOptions) {
        return new SqlUrl(user, password, host, port, database, otherOptions, secretInQuery);
    }

    public String hostAndPort() {
        return (host.contains(":") ? "[" + host + "]" : host) + ":" + port;
    }

    @Override
    public String toString() {
        return hostAndPort() + "/" + database;
    }
}
