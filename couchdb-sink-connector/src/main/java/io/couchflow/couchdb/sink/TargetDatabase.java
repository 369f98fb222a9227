// SPDX-License-Identifier: Apache-2.0
package io.couchflow.couchdb.sink;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.google.common.collect.Streams;
import io.couchflow.couchdb.connection.CouchDbConnection;
import io.couchflow.couchdb.connection.QuorumProbes;
import io.couchflow.errors.ServerException;
import io.couchflow.http.HttpReply;
import io.couchflow.http.RequestLimits;
import io.couchflow.json.Json;
import io.couchflow.json.JsonTree;
import java.io.ByteArrayOutputStream;
import java.util.Base64;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import okhttp3.HttpUrl;

/** The requests to one database. Several threads share it. */
final class TargetDatabase {
    /** The most that is read at once of several documents. */
    private static final long MAX_READ_BYTES = 8L << 20;

    /** The server will not take a request because of its size or of some document in it. A part of it may pass. */
    static final class RequestRefused extends RuntimeException {
        RequestRefused(String reason) {
            super(reason, null, false, false);
        }
    }

    /**
     * The answer for one revision.
     *
     * @param error empty if a replica has stored it
     * @param lacksQuorum whether fewer than a majority of the replicas have
     */
    record Result(String error, String reason, boolean lacksQuorum) {
        /**
         * Whether the document is at fault. A validation function that throws a text or crashes gives
         * {@code unknown_error} or JavaScript's error. One that does not compile is no fault of other documents.
         */
        boolean refuses(String id) {
            return error.matches(
                            "forbidden|unauthorized|unknown_error|[A-Za-z]*Error|partition_overflow|\\w+_too_large")
                    || (id.startsWith("_design/") && error.matches("compilation_error|invalid_design_doc"));
        }

        String describe() {
            return "CouchDB says " + Json.quote(error + ": " + reason) + ".";
        }
    }

    /** Whether most documents of the last batch were new. */
    volatile boolean expectsNewDocuments = true;

    private final CouchDbConnection server;
    private final String name;
    private final int replicas;
    private final QuorumProbes probes;

    /** @param info the answer to {@code GET /database} */
    TargetDatabase(CouchDbConnection server, String name, JsonTree info) {
        this.server = server;
        this.name = name;
        this.replicas = info.path("cluster", "n").value() instanceof Integer n ? n : 1;
        this.probes = new QuorumProbes(info);
        if (isReplicated()) {
            server.markReplicated(name);
        }
    }

    static HttpReply successful(HttpReply reply) {
        if (reply.isOk()) {
            return reply;
        }
        // The next attempt looks the database up again.
        throw reply.lacksDatabase() ? ServerException.retriable(reply.describe()) : CouchDbConnection.refusal(reply);
    }

    boolean isReplicated() {
        return replicas > 1;
    }

    /**
     * Every leaf that any reachable replica has, by id, and on a cluster with its history. A quorum read could miss one
     * that a single replica holds.
     */
    Map<String, Leaves> leaves(List<String> ids) throws InterruptedException {
        byte[] request = Json.write(json -> {
            json.writeStartObject();
            json.writeArrayFieldStart("docs");
            for (String id : ids) {
                json.writeStartObject();
                json.writeStringField("id", id);
                json.writeEndObject();
            }
            json.writeEndArray();
            json.writeEndObject();
        });
        HttpReply reply = post(
                fromAllReplicas(server.url(name, "_bulk_get"))
                        .addQueryParameter("revs", String.valueOf(isReplicated())),
                request,
                ids.size() == 1 ? RequestLimits.MAX_BYTES : MAX_READ_BYTES);
        return BulkAnswers.leaves(successful(reply), ids);
    }

    /** One result for each revision, in their order. */
    List<Result> write(List<byte[]> revisions) throws InterruptedException {
        HttpReply reply = post(server.url(name, "_bulk_docs"), bulkDocs(revisions), RequestLimits.MAX_BYTES);
        if (reply.status() == 412 && reply.field("error").equals("missing_stub")) {
            // Each stub was just read, so this is a replica that lacks a document. It fails the whole request.
            return Collections.nCopies(revisions.size(), new Result("conflict", reply.field("reason"), false));
        }
        // A 400 without CouchDB's error is a proxy's. _users and _replicator refuse a document with a 403.
        if ((reply.status() == 400 && !reply.field("error").isEmpty())
                || (reply.status() == 403
                        && name.startsWith("_")
                        && reply.field("error").equals("forbidden"))) {
            throw new RequestRefused(reply.describe());
        }
        return BulkAnswers.results(successful(reply), revisions.size());
    }

    /** Throws a retriable failure unless a majority of these documents' replicas answer. */
    void requireQuorum(List<String> ids) throws InterruptedException {
        if (!isReplicated()) {
            return;
        }
        HttpReply reply = server.send(server.url(name, "_bulk_docs"), probes.covering(ids), server.defaultLimits());
        QuorumProbes.requireMajority(name, successful(reply));
    }

    /** A read that finds replicas in disagreement sends each one's winner to the others before it answers. */
    void repair(String id) throws InterruptedException {
        Optional<HttpUrl.Builder> url = documentUrl(id);
        if (isReplicated() && url.isPresent()) {
            server.probe(fromAllReplicas(url.get()), null);
        }
    }

    Optional<byte[]> attachment(String id, String rev, String attachment) throws InterruptedException {
        Optional<HttpUrl.Builder> url = documentUrl(id, attachment);
        if (url.isPresent()) {
            HttpReply reply = server.probe(fromAllReplicas(url.get()).addQueryParameter("rev", rev), null);
            if (reply.isOk()) {
                return Optional.of(reply.body());
            }
        }
        return attachmentFromDocument(id, rev, attachment);
    }

    /** For names that a URL cannot carry, such as very long ones. It fetches the document's other attachments too. */
    private Optional<byte[]> attachmentFromDocument(String id, String rev, String attachment)
            throws InterruptedException {
        HttpReply reply = post(
                fromAllReplicas(server.url(name, "_bulk_get")).addQueryParameter("attachments", "true"),
                new JsonTree(Map.of("docs", List.of(Map.of("id", id, "rev", rev)))).toJson(),
                RequestLimits.MAX_BYTES);
        return requireNonNull(BulkAnswers.leaves(successful(reply), List.of(id)).get(id)).live().stream()
                .map(leaf -> Base64.getDecoder().decode(leaf.attachments().text(attachment, "data")))
                .findFirst();
    }

    void distrustSession() throws InterruptedException {
        server.distrustSession();
    }

    private static byte[] bulkDocs(List<byte[]> revisions) {
        ByteArrayOutputStream request = new ByteArrayOutputStream(16
                + revisions.stream().mapToInt(revision -> revision.length + 1).sum());
        String before = "{\"docs\":[";
        for (byte[] revision : revisions) {
            request.writeBytes(before.getBytes(UTF_8));
            request.writeBytes(revision);
            before = ",";
        }
        request.writeBytes("]}".getBytes(UTF_8));
        return request.toByteArray();
    }

    private HttpReply post(HttpUrl.Builder url, byte[] body, long maxAnswerBytes) throws InterruptedException {
        HttpReply reply;
        try {
            reply = server.send(
                    url, body, new RequestLimits(server.defaultLimits().silence(), maxAnswerBytes));
        } catch (RequestLimits.Exceeded e) {
            throw new RequestRefused("Its stored revisions have more than " + (maxAnswerBytes >> 20) + " MiB.");
        }
        if (reply.status() == 413) {
            throw new RequestRefused("It is too large: " + reply.describe());
        }
        if (reply.status() == 400 && reply.field("error").equals("illegal_docid")) {
            throw new RequestRefused(reply.describe());
        }
        return reply;
    }

    /** Empty if a name is empty, {@code .} or {@code ..}, which in a URL leads to another path, however it is encoded. */
    private Optional<HttpUrl.Builder> documentUrl(String id, String... more) {
        // CouchDB redirects a design document's id if its first slash is encoded.
        Stream<String> document = Stream.of(id.split("/", id.startsWith("_design/") ? 2 : 1));
        String[] segments =
                Streams.concat(Stream.of(name), document, Stream.of(more)).toArray(String[]::new);
        return Stream.of(segments).anyMatch(segment -> segment.matches("\\.{0,2}"))
                ? Optional.empty()
                : Optional.of(server.url(segments));
    }

    private HttpUrl.Builder fromAllReplicas(HttpUrl.Builder url) {
        return url.addQueryParameter("r", Integer.toString(replicas));
    }
}
