// SPDX-License-Identifier: Apache-2.0
package io.couchflow.couchdb;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.collect.Lists;
import io.couchflow.couchdb.connection.CouchDbConnection;
import io.couchflow.couchdb.connection.QuorumProbes;
import io.couchflow.errors.ServerException;
import io.couchflow.http.HttpReply;
import io.couchflow.http.RequestLimits;
import io.couchflow.json.Json;
import io.couchflow.json.JsonFields;
import io.couchflow.json.JsonTree;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import okhttp3.HttpUrl;
import org.jspecify.annotations.Nullable;

/** One database on a server. */
record RemoteDatabase(CouchDbConnection server, String name) {
    private static final int KEYS_PER_REQUEST = 2000;
    private static final int MAX_URL_CHARS = 4000;

    HttpUrl.Builder url(String... segments) {
        return server.url(Stream.concat(Stream.of(name), Stream.of(segments)).toArray(String[]::new));
    }

    HttpReply get(HttpUrl.Builder target) throws InterruptedException {
        return send(target, null, server.defaultLimits());
    }

    /** Returns only a successful answer. */
    HttpReply send(HttpUrl.Builder target, byte @Nullable [] body, RequestLimits limits) throws InterruptedException {
        return successful(server.send(target, body, limits));
    }

    /** For a read that can also be made by GETs. Null if a proxy refuses it, as one does that keeps a server read-only. */
    @Nullable
    HttpReply post(HttpUrl.Builder target, byte[] body, RequestLimits limits) throws InterruptedException {
        if (server.refusesPosts()) {
            return null;
        }
        HttpReply reply = server.confirmed(target, body, limits);
        // A denial that is CouchDB's own comes again for the GET.
        if (reply.isDenied() || reply.status() == 405) {
            server.noteThatItRefusesPosts();
            return null;
        }
        return reply.isOk() || !reply.field("error").isEmpty() ? successful(reply) : null;
    }

    HttpReply successful(HttpReply reply) {
        if (reply.isOk()) {
            return reply;
        }
        if (reply.lacksDatabase()) {
            throw new ServerException(
                    ServerException.Remedy.SET_ASIDE,
                    "The database " + Json.quote(name) + " does not exist." + CouchDbConnection.adviceOnEscapes(reply));
        }
        throw CouchDbConnection.refusal(reply);
    }

    DatabaseInfo info() throws InterruptedException {
        HttpReply reply = get(url());
        DatabaseInfo info = DatabaseInfo.of(reply.tree());
        if (info.updateSeq().isEmpty()) {
            throw reply.malformed("does not describe a CouchDB database");
        }
        if (info.hasReplicas()) {
            server.markReplicated(name);
        }
        return info;
    }

    /** The winning revision of each document that the database knows, deleted ones included. */
    Map<String, String> revisions(List<String> ids) throws InterruptedException {
        Map<String, String> revisions = new HashMap<>();
        for (List<String> keys : Lists.partition(ids, KEYS_PER_REQUEST)) {
            addRevisions(keys, revisions);
        }
        return revisions;
    }

    /** The ids that the database does not know, not even as deleted. Of its replicas, a majority must be up to say so. */
    Set<String> unknown(List<String> ids, boolean hasReplicas) throws InterruptedException {
        Set<String> unknown = new LinkedHashSet<>(ids);
        unknown.removeAll(revisions(ids).keySet());
        if (hasReplicas && !unknown.isEmpty()) {
            byte[] probes = new QuorumProbes(get(url()).tree()).covering(unknown);
            // Before and after the read, since a replica may come or go meanwhile.
            requireMajority(probes);
            // The feed may have sent it from a replica that is ahead of the quorum.
            unknown.removeAll(new Revisions(this).onAnyReplica(unknown));
            requireMajority(probes);
        }
        return unknown;
    }

    /** A proxy or a login that allows only reads refuses the probes. The replicas that are up then decide alone. */
    private void requireMajority(byte[] probes) throws InterruptedException {
        HttpReply reply = server.refusesPosts() ? null : server.probe(url("_bulk_docs"), probes);
        if (reply != null && reply.isOk()) {
            QuorumProbes.requireMajority(toString(), reply);
        }
    }

    private void addRevisions(List<String> keys, Map<String, String> revisions) throws InterruptedException {
        HttpReply reply = lookUp(keys);
        if (reply == null) {
            for (List<String> half : Lists.partition(keys, (keys.size() + 1) / 2)) {
                addRevisions(half, revisions);
            }
            return;
        }
        List<JsonTree> rows = reply.tree().path("rows").elements();
        if (rows.size() != keys.size()) {
            throw reply.malformed("lacks rows");
        }
        for (JsonTree row : rows) {
            String rev = row.text("value", "rev");
            if (!rev.isEmpty()) {
                revisions.put(row.text("key"), rev);
            } else if (!row.text("error").equals("not_found")) {
                throw reply.malformed("has an error for " + Json.quote(row.text("key")));
            }
        }
    }

    /** Null if the keys are too many for a GET. */
    private @Nullable HttpReply lookUp(List<String> keys) throws InterruptedException {
        HttpReply reply = post(url("_all_docs"), JsonFields.list("keys", keys), server.defaultLimits());
        if (reply != null) {
            return reply;
        }
        HttpUrl.Builder url =
                url("_all_docs").addQueryParameter("keys", new String(new JsonTree(keys).toJson(), UTF_8));
        return url.toString().length() > MAX_URL_CHARS && keys.size() > 1 ? null : get(url);
    }

    @Override
    public String toString() {
        return Json.quote(name);
    }
}
