// SPDX-License-Identifier: Apache-2.0
package io.couchflow.couchbase.source;

import com.fasterxml.jackson.core.JsonParser;
import com.google.common.base.Strings;
import com.google.common.collect.Lists;
import io.couchflow.errors.ServerException;
import io.couchflow.feed.Change;
import io.couchflow.http.HttpReply;
import io.couchflow.http.RequestLimits;
import io.couchflow.json.Json;
import io.couchflow.json.JsonFields;
import io.couchflow.json.JsonTree;
import java.io.IOException;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiConsumer;
import okhttp3.HttpUrl;
import okhttp3.MediaType;
import okhttp3.MultipartReader;
import okhttp3.ResponseBody;

/** Asks for the current state of documents. One counts as gone only if the gateway says so of that id. */
record DocumentLookups(RemoteKeyspace keyspace, RequestLimits limits) {
    /** Forbidden, and deleted or purged. */
    private static final Set<String> GONE = Set.of("403", "404");

    /** Those of the documents that are in a followed channel. */
    Set<String> inChannels(List<String> ids) throws InterruptedException {
        if (ids.isEmpty()) {
            return Set.of();
        }
        HttpUrl.Builder url = keyspace.gateway.url(keyspace.name, "_all_docs").addQueryParameter("channels", "true");
        HttpReply reply = keyspace.gateway.send(url, JsonFields.list("keys", ids), limits);
        if (reply.status() == 403) {
            throw ServerException.fatal(reply.describe() + " With several channels, only _all_docs tells whether a"
                    + " document has left them all. Allow it, use the admin port, or leave " + GatewaySettings.CHANNELS
                    + " out and give the user just those channels.");
        }
        List<JsonTree> rows = keyspace.successful(reply).tree().path("rows").elements();
        if (rows.size() != ids.size()) {
            throw reply.malformed("lacks rows");
        }
        Set<String> followed = new HashSet<>();
        for (JsonTree row : rows) {
            if (row.text("value", "rev").isEmpty()) {
                checkGone(reply, row.text("key"), row);
            } else if (row.path("value", "channels").elements().stream()
                    .anyMatch(channel -> keyspace.channels.contains(channel.text()))) {
                followed.add(row.text("key"));
            }
        }
        return followed;
    }

    /** Those of the documents that the user can read. */
    Map<String, Change> documents(List<String> ids) throws InterruptedException {
        return documents(ids, (id, failure) -> {});
    }

    /** Those of the documents of which the gateway has not even a tombstone. */
    Set<String> unknown(List<String> ids) throws InterruptedException {
        Set<String> unknown = new HashSet<>();
        Map<String, Change> unused = documents(ids, (id, failure) -> {
            if (failure.text("status").equals("404") && !failure.text("reason").equals("deleted")) {
                unknown.add(id);
            }
        });
        return unknown;
    }

    private Map<String, Change> documents(List<String> ids, BiConsumer<String, JsonTree> gone)
            throws InterruptedException {
        if (ids.isEmpty()) {
            return Map.of();
        }
        byte[] wanted = new JsonTree(Map.of("docs", Lists.transform(ids, id -> Map.of("id", id)))).toJson();
        HttpReply reply = keyspace.successful(
                keyspace.gateway.send(keyspace.gateway.url(keyspace.name, "_bulk_get"), wanted, limits));
        MediaType type = MediaType.parse(Strings.nullToEmpty(reply.headers().get("Content-Type")));
        Map<String, Change> documents = new HashMap<>();
        try (MultipartReader parts = new MultipartReader(ResponseBody.create(reply.body(), type))) {
            for (String id : ids) {
                MultipartReader.Part part = parts.nextPart();
                if (part == null) {
                    throw reply.malformed("lacks documents");
                }
                HttpReply one = new HttpReply(
                        reply.url(), reply.status(), part.headers(), part.body().readByteArray());
                if (Strings.nullToEmpty(part.headers().get("Content-Type")).contains("error=")) {
                    checkGone(reply, id, one.tree());
                    gone.accept(id, one.tree());
                } else {
                    documents.put(id, new Change(id, one.read(DocumentLookups::revision), one.body(), null));
                }
            }
            return documents;
        } catch (IOException e) {
            throw reply.malformed("is not a whole multipart message");
        }
    }

    private static void checkGone(HttpReply reply, String id, JsonTree failure) {
        if (!GONE.contains(failure.text("status"))) {
            throw reply.malformed("has an error for " + Json.quote(id));
        }
    }

    private static String revision(JsonParser document) throws IOException {
        StringBuilder rev = new StringBuilder();
        JsonFields.each(document, name -> rev.append(name.equals("_rev") ? document.getText() : ""));
        return rev.toString();
    }
}
