// SPDX-License-Identifier: Apache-2.0
package io.couchflow.cli.connect;

import com.google.common.base.Joiner;
import com.google.common.base.Splitter;
import io.couchflow.copy.Destination;
import io.couchflow.copy.elastic.ElasticDestination;
import io.couchflow.copy.sql.SqlDestination;
import io.couchflow.http.ServerUrl;
import io.couchflow.sql.SqlDatabase;
import java.net.URL;
import java.net.URLEncoder;
import java.nio.charset.StandardCharsets;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.TreeMap;

/**
 * The shipped payload of the stock sink for a target, with that target's address.
 *
 * @param kind such as {@code postgresql}
 */
record SinkPayload(String kind, Map<String, String> config) {
    private static final String URL = "connection.url";
    private static final String USERNAME = "connection.username";
    private static final String PASSWORD = "connection.password";

    static SinkPayload of(Destination destination) {
        return destination instanceof SqlDestination sql
                ? jdbc(sql.database().sinkConnection())
                : elasticsearch(((ElasticDestination) destination).url());
    }

    static boolean isDebezium(Map<String, String> config) {
        return config.getOrDefault(Connector.CLASS, "").strip().startsWith("io.debezium.connector.jdbc.");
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

    private static SinkPayload jdbc(SqlDatabase.SinkConnection sink) {
        Map<String, String> config = Payload.template(sink.template());
        config.put(URL, withOptions(sink.jdbcUrl(), config, new TreeMap<>(sink.options())));
        if (!sink.user().isEmpty()) {
            config.put(USERNAME, sink.user());
        }
        if (Secrets.isReference(sink.password())) {
            config.put(PASSWORD, sink.password());
        }
        return new SinkPayload(sink.type(), config);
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
