// SPDX-License-Identifier: Apache-2.0
package io.couchflow.couchdb.sink;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.collect.Iterables;
import io.couchflow.testkit.CouchDbClient;
import io.couchflow.testkit.Database;
import io.couchflow.testkit.SinkTaskDriver;
import java.lang.management.ManagementFactory;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import javax.management.JMException;
import javax.management.ObjectName;

/** A task that writes to one database, and reports bad records. Tests type JSON with single quotes. */
final class DrivenSink extends SinkTaskDriver {
    private final CouchDbClient server;
    private final Database db;

    DrivenSink(CouchDbClient server, Database db, String... settings) {
        super(new CouchDbSinkTask(), settings(server, db.name()), settings);
        this.server = server;
        this.db = db;
    }

    static Map<String, String> settings(CouchDbClient server, String database) {
        return Map.of(
                "couchdb.url",
                server.url(),
                "couchdb.username",
                server.username(),
                "couchdb.password",
                server.password(),
                "couchdb.database",
                database,
                "errors.tolerance",
                "all");
    }

    static String json(String text) {
        return text.replace('\'', '"');
    }

    @Override
    public void put(Object... keysAndValues) {
        super.put(Stream.of(keysAndValues).map(DrivenSink::typed).toArray());
    }

    @Override
    public void writeWithHeaders(Object key, Object value, Object... headers) {
        super.writeWithHeaders(key, typed(value), headers);
    }

    /** The live documents by id, without {@code _id} and {@code _rev}. */
    Map<String, String> documents() {
        Map<String, String> bodies = new TreeMap<>();
        db.documents()
                .forEach((id, document) -> bodies.put(
                        id,
                        ((ObjectNode) document)
                                .without(List.of("_id", "_rev"))
                                .toString()
                                .replace('"', '\'')));
        return bodies;
    }

    /** The attachments' bodies in base64, by name. */
    Map<String, String> attachments(String id) {
        Map<String, String> bodies = new TreeMap<>();
        get(id + "?attachments=true")
                .path("_attachments")
                .properties()
                .forEach(entry ->
                        bodies.put(entry.getKey(), entry.getValue().path("data").asText()));
        return bodies;
    }

    String rev(String id) {
        return get(id).path("_rev").asText();
    }

    JsonNode get(String path) {
        return server.request("GET", db.path() + "/" + path, null);
    }

    List<String> reasons() {
        return reported.values().stream().map(Throwable::getMessage).toList();
    }

    /** Of the one task that is running. */
    static long metric(String attribute) {
        try {
            var beans = ManagementFactory.getPlatformMBeanServer();
            ObjectName bean =
                    Iterables.getOnlyElement(beans.queryNames(new ObjectName("couchflow:type=couchdb-sink,*"), null));
            return ((Number) beans.getAttribute(bean, attribute)).longValue();
        } catch (JMException e) {
            throw new AssertionError(e);
        }
    }

    private static Object typed(Object value) {
        return value instanceof String text ? json(text) : value;
    }
}
