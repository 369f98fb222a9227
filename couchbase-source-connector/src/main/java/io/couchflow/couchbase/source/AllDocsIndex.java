// SPDX-License-Identifier: Apache-2.0
package io.couchflow.couchbase.source;

import com.couchbase.client.core.error.AuthenticationFailureException;
import com.couchbase.client.core.error.CouchbaseException;
import com.couchbase.client.core.error.DocumentNotFoundException;
import com.couchbase.client.core.error.FeatureNotAvailableException;
import com.couchbase.client.core.error.ParsingFailureException;
import com.couchbase.client.core.error.subdoc.PathNotFoundException;
import com.couchbase.client.core.error.subdoc.XattrNoAccessException;
import com.couchbase.client.core.msg.ResponseStatus;
import com.couchbase.client.java.ReactiveCollection;
import com.couchbase.client.java.json.JsonObject;
import com.couchbase.client.java.kv.LookupInResult;
import com.couchbase.client.java.kv.LookupInSpec;
import com.couchbase.client.java.query.QueryOptions;
import com.couchbase.client.java.query.QueryScanConsistency;
import io.couchflow.couchbase.connection.Connection;
import io.couchflow.couchbase.connection.ConnectionException;
import io.couchflow.couchbase.connection.ConnectionSettings;
import io.couchflow.couchbase.connection.Keyspace;
import io.couchflow.errors.ServerException;
import io.couchflow.errors.ServerException.Remedy;
import io.couchflow.feed.Change;
import io.couchflow.json.Json;
import io.couchflow.json.JsonTree;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import reactor.core.Exceptions;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** Sync Gateway's own {@code sg_allDocs} index and its documents, through the Couchbase SDK. */
final class AllDocsIndex implements SequenceIndex {
    private static final LookupInSpec SYNC = LookupInSpec.get("_sync").xattr();
    private static final LookupInSpec BODY = LookupInSpec.get("");

    private static final long BYTES_IN_FLIGHT = 32L << 20;

    private final Connection connection;
    private final Keyspace keyspace;
    private final int concurrency;

    /** It is looked for again after a failure, since an upgrade or a new partitioning replaces it. */
    private @Nullable IndexName name;

    private boolean hasWorked;
    /** Cautious until documents have been seen. */
    private long largestBytes = 4L << 20;

    AllDocsIndex(Connection connection, Keyspace keyspace, int concurrency) {
        this.connection = connection;
        this.keyspace = keyspace;
        this.concurrency = concurrency;
    }

    @Override
    public List<Entry> scan(long after, long upTo, int limit) throws InterruptedException {
        JsonObject parameters =
                JsonObject.create().put("after", after).put("upTo", upTo).put("size", limit);
        // By default an index may show a later write before an earlier one.
        QueryOptions options =
                QueryOptions.queryOptions().parameters(parameters).scanConsistency(QueryScanConsistency.REQUEST_PLUS);
        return call(() -> query(name().scan(keyspace), options).stream()
                .map(row -> Entry.of(row.text("id"), row))
                .toList());
    }

    @Override
    public List<Change> fetch(List<Entry> entries, long maxBytes) throws InterruptedException {
        return call(() -> {
            ReactiveCollection collection = connection.collection(keyspace).reactive();
            boolean xattrs = name().usesXattrs();
            int width = (int) Math.max(1, Math.min(concurrency, BYTES_IN_FLIGHT / largestBytes));
            List<Change> changes = new ArrayList<>(entries.size());
            try (Stream<StoredDocument> documents = Flux.fromIterable(entries)
                    .flatMapSequential(entry -> read(collection, entry, xattrs), width)
                    .toStream(width)) {
                Iterator<StoredDocument> next = documents.iterator();
                for (long bytes = 0; bytes <= maxBytes && next.hasNext(); ) {
                    Change change = next.next().change();
                    changes.add(change);
                    bytes += change.bytes();
                }
            }
            changes.stream()
                    .mapToLong(Change::bytes)
                    .max()
                    .ifPresent(bytes -> largestBytes = Math.max(largestBytes / 16, bytes));
            return changes;
        });
    }

    /** The metadata and the body come in one operation, so that they belong together. */
    private static Mono<StoredDocument> read(ReactiveCollection collection, Entry entry, boolean xattrs) {
        Mono<StoredDocument> gone = Mono.just(new StoredDocument(entry, null, null));
        if (entry.isDeleted()) {
            return gone;
        }
        return collection
                .lookupIn(entry.id(), xattrs ? List.of(BODY, SYNC) : List.of(BODY))
                .map(found -> new StoredDocument(entry, found.contentAsBytes(0), xattrs ? xattr(found) : null))
                .onErrorResume(DocumentNotFoundException.class, notFound -> gone);
    }

    /** Any other failure to read it must not pass for a document that the gateway does not know. */
    private static byte @Nullable [] xattr(LookupInResult found) {
        try {
            return found.contentAsBytes(1);
        } catch (PathNotFoundException e) {
            return null;
        }
    }

    private IndexName name() {
        if (name == null) {
            connection.reach(keyspace, ConnectionSettings.BUCKET, QuerySettings.COLLECTIONS);
            JsonObject parameters = JsonObject.create().put("path", keyspace.toString());
            name = IndexName.choose(
                    keyspace,
                    query(IndexName.SEARCH, QueryOptions.queryOptions().parameters(parameters)));
        }
        return name;
    }

    private List<JsonTree> query(String statement, QueryOptions options) {
        return connection.cluster().query(statement, options.readonly(true)).rowsAsObject().stream()
                .map(row -> new JsonTree(row.toMap()))
                .toList();
    }

    private <T> T call(Supplier<T> call) throws InterruptedException {
        try {
            T result = call.get();
            hasWorked = true;
            return result;
        } catch (ConnectionException e) {
            // A node that is starting refuses a bucket that it has not loaded yet.
            boolean passing = hasWorked || e.setting().equals(ConnectionSettings.CONNECTION_STRING);
            throw new ServerException(passing ? Remedy.RETRY : Remedy.STOP, String.valueOf(e.getMessage()));
        } catch (CouchbaseException e) {
            name = null;
            throw failure(e);
        } catch (RuntimeException e) {
            if (Exceptions.unwrap(e) instanceof InterruptedException interrupted) {
                throw interrupted;
            }
            throw e;
        }
    }

    private ServerException failure(CouchbaseException e) {
        // The SDK follows its message with pages of JSON.
        String what = "Cannot read " + keyspace + ": "
                + Json.quote(String.valueOf(e.getMessage()).replaceFirst("(?s) ?\\{.*", "")) + ".";
        if (isDenial(e)) {
            return ServerException.fatal(what + " The user needs the roles Query Select, Query System Catalog, and"
                    + " Data DCP Reader, which may read documents with their system xattrs.");
        }
        boolean lasting = e instanceof ParsingFailureException || e instanceof FeatureNotAvailableException;
        return new ServerException(lasting ? Remedy.STOP : Remedy.RETRY, what);
    }

    /** Of a query, of one path of a lookup, or of a whole lookup, for which the SDK has no exception of its own. */
    private static boolean isDenial(CouchbaseException e) {
        return e instanceof AuthenticationFailureException
                || e instanceof XattrNoAccessException
                || (e.context() != null && e.context().responseStatus() == ResponseStatus.NO_ACCESS);
    }
}
