// SPDX-License-Identifier: Apache-2.0
package io.couchflow.cli.connect;

import com.google.common.base.Joiner;
import com.google.common.base.Splitter;
import io.couchflow.copy.Destination;
import io.couchflow.copy.elastic.ElasticDestination;
import io.couchflow.copy.sql.Mysql;
import io.couchflow.copy.sql.SqlServer;
import io.couchflow.copy.sql.Sqlite;
import io.couchflow.http.ServerUrl;
import java.net.URLEncoder;
import java.nio.charset.StandardCharsets;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.TreeMap;
import org.apache.kafka.common.config.ConfigException;

/**
 * The shipped payload of the stock sink for a target, with that target's address.
 *
 * @param kind such as {@code postgresql}
 */
record SinkPayload(String kind, Map<String, String> config) {
    private static final String URL = "connection.url";
    private static final String USERNAME = "connection.username";
    private static final String PASSWORD = "connection.password";

    /** The command's MySQL driver is MariaDB's, and the sink's is Oracle's. */
    private static final Map<String, String> MYSQL_TLS = Map.of(
            "disable", "DISABLED", "trust", "REQUIRED", "verify-ca", "VERIFY_CA", "verify-full", "VERIFY_IDENTITY");

    static SinkPayload of(Destination destination) {
        if (destination instanceof SqlServer server) {
            return of(server);
        }
        if (destination instanceof Sqlite file) {
            Map<String, String> config = Payload.template("confluent-sqlite-sink");
            config.put(URL, withOptions(file.jdbcUrl(), config, Map.of()));
            return new SinkPayload("sqlite", config);
        }
        return elasticsearch(((ElasticDestination) destination).url());
    }

    private static SinkPayload elasticsearch(ServerUrl url) {
        Map<String, String> config = Payload.template("elasticsearch-sink");
        config.put(URL, url.toString());
        if (!url.username().isEmpty()) {
            config.put(USERNAME, url.username());
            config.put(
                    PASSWORD, Secrets.isReference(url.password()) ? url.password() : "${env:ELASTICSEARCH_PASSWORD}");
        }
        return new SinkPayload("elasticsearch", config);
    }

    private static SinkPayload of(SqlServer server) {
        String kind = server instanceof Mysql ? "mysql" : "postgresql";
        Map<String, String> options = new TreeMap<>(server.options());
        if (server instanceof Mysql) {
            if (options.containsKey("serverSslCert")) {
                throw new ConfigException("The sink's driver reads no PEM file. In place of ssl-ca, give"
                        + " trustCertificateKeyStoreUrl, which names a trust store on the workers.");
            }
            options.computeIfPresent("sslMode", (name, mode) -> MYSQL_TLS.getOrDefault(mode, mode));
        }
        Map<String, String> config = Payload.template(kind + "-sink");
        config.put(URL, withOptions(server.jdbcUrl(), config, options));
        config.put(USERNAME, server.user());
        if (Secrets.isReference(server.password())) {
            config.put(PASSWORD, server.password());
        }
        return new SinkPayload(kind, config);
    }

    /** The template's own options stay, unless the user gave the same. */
    private static String withOptions(String jdbcUrl, Map<String, String> template, Map<String, String> options) {
        Map<String, String> all = new LinkedHashMap<>(Splitter.on('&')
                .omitEmptyStrings()
                .withKeyValueSeparator('=')
                .split(template.getOrDefault(URL, "").replaceFirst("[^?]*\\??", "")));
        options.forEach((name, value) ->
                all.put(encode(name), Secrets.isSecret(name) ? Secrets.reference(name, value) : encode(value)));
        return all.isEmpty()
                ? jdbcUrl
                : jdbcUrl + "?" + Joiner.on('&').withKeyValueSeparator('=').join(all);
    }

    private static String encode(String text) {
        return URLEncoder.encode(text, StandardCharsets.UTF_8);
    }
}
