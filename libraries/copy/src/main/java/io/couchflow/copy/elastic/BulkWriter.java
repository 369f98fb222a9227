// SPDX-License-Identifier: Apache-2.0
package io.couchflow.copy.elastic;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.core.JsonParser;
import com.google.common.base.Throwables;
import com.google.common.util.concurrent.ThreadFactoryBuilder;
import com.google.common.util.concurrent.Uninterruptibles;
import io.couchflow.errors.TargetException.Reason;
import io.couchflow.http.HttpReply;
import io.couchflow.json.Json;
import io.couchflow.json.JsonFields;
import io.couchflow.json.JsonTree;
import io.couchflow.retry.RetryPolicy;
import io.couchflow.tables.flatten.SearchDocument;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Stream;

/** Cuts a page's actions into requests, and keeps a few under way. No document is there twice, so any order will do. */
final class BulkWriter implements AutoCloseable {
    /** A larger document goes alone. */
    private static final int MAX_BYTES = 1 << 20;

    private static final int MAX_IN_FLIGHT = 3;
    /** Past this, a busy cluster counts as an outage, and the user is warned. */
    private static final Duration BUSY_TIMEOUT = Duration.ofSeconds(20);

    private final SearchClient client;
    private final Consumer<String> warnings;
    private final AtomicLong storedAsText = new AtomicLong();
    private final ExecutorService senders = Executors.newCachedThreadPool(new ThreadFactoryBuilder()
            .setDaemon(true)
            .setNameFormat("couchflow-bulk-%d")
            .build());

    BulkWriter(SearchClient client, Consumer<String> warnings) {
        this.client = client;
        this.warnings = warnings;
    }

    /** Returns when all are stored. */
    void send(Stream<BulkAction> actions, long version) {
        Queue<Future<?>> inFlight = new ArrayDeque<>();
        splitIntoRequests(actions, some -> {
            if (inFlight.size() == MAX_IN_FLIGHT) {
                finish(inFlight.remove());
            }
            inFlight.add(senders.submit(() -> {
                request(some, version);
                return null;
            }));
        });
        inFlight.forEach(BulkWriter::finish);
    }

    /** Sends the actions for the documents that match a query, which it gives by their ids. */
    void edit(
            String index, Map<String, Object> query, Function<List<String>, Stream<BulkAction>> actions, long version) {
        new IndexQueries(client, index).eachId(query, ids -> send(actions.apply(ids), version));
    }

    /** How many documents this run has stored as text. */
    long storedAsText() {
        return storedAsText.get();
    }

    private void countStoredAsText(String id) {
        if (storedAsText.getAndIncrement() == 0) {
            warnings.accept("The document " + Json.quote(id) + " does not fit its index's mapping. Such documents are"
                    + " stored whole as text in " + SearchDocument.TEXT + ", with the cause in "
                    + SearchDocument.REFUSAL + ".");
        }
    }

    private static void splitIntoRequests(Stream<BulkAction> actions, Consumer<List<BulkAction>> requests) {
        List<BulkAction> some = new ArrayList<>();
        long[] bytes = {0};
        actions.forEachOrdered(action -> {
            if (!some.isEmpty() && bytes[0] + action.bytes() > MAX_BYTES) {
                requests.accept(List.copyOf(some));
                some.clear();
                bytes[0] = 0;
            }
            some.add(action);
            bytes[0] += action.bytes();
        });
        if (!some.isEmpty()) {
            requests.accept(some);
        }
    }

    private static void finish(Future<?> request) {
        try {
            Uninterruptibles.getUninterruptibly(request);
        } catch (ExecutionException e) {
            Throwables.throwIfUnchecked(requireNonNull(e.getCause()));
            throw new IllegalStateException(e);
        }
    }

    @Override
    public void close() {
        senders.shutdownNow();
    }

    /** Sends actions until the cluster has taken each one. */
    private void request(List<BulkAction> actions, long version) throws InterruptedException {
        RetryPolicy retry = new RetryPolicy(BUSY_TIMEOUT, BUSY_TIMEOUT, quiet -> {});
        for (List<BulkAction> left = actions; !left.isEmpty(); ) {
            HttpReply reply = client.send(
                    "POST", "filter_path=items.*.status,items.*.error", BulkAction.request(left, version), "_bulk");
            if (reply.status() == 413 && left.size() == 1) {
                throw client.failure(
                        Reason.TARGET,
                        "the document " + Json.quote(left.get(0).id())
                                + " is larger than a request may be. Raise http.max_content_length, or a proxy's limit");
            } else if (reply.status() == 413) {
                request(left.subList(0, left.size() / 2), version);
                request(left.subList(left.size() / 2, left.size()), version);
                return;
            }
            if (reply.isOk() || !SearchError.of(reply).isBusy()) {
                left = unfinished(left, client.read(reply, BulkWriter::results), retry);
            } else {
                Thread.sleep(
                        retry.delayAfter(client.failure(SearchError.of(reply).withoutContent()), true));
            }
        }
    }

    private List<BulkAction> unfinished(List<BulkAction> sent, List<Optional<SearchError>> results, RetryPolicy retry)
            throws InterruptedException {
        if (results.size() != sent.size()) {
            throw client.failure(
                    Reason.OUTAGE, "it answered for " + results.size() + " of " + sent.size() + " changes");
        }
        List<BulkAction> left = new ArrayList<>();
        SearchError busy = null;
        for (int i = 0; i < sent.size(); i++) {
            BulkAction action = sent.get(i);
            SearchError error = results.get(i).orElse(null);
            if (error == null) {
                retry.succeeded();
                if (action.asText()) {
                    countStoredAsText(action.id());
                }
            } else if (error.isBusy()) {
                busy = error;
                left.add(action);
            } else if (!error.isAboutTheDocument()) {
                throw client.failure(error.withoutContent());
            } else if (action.document() != null && !action.asText()) {
                left.add(action.asText(error.reason()));
            } else {
                throw client.failure(
                        Reason.TARGET, "for the document " + Json.quote(action.id()) + " " + error.withoutContent());
            }
        }
        if (busy != null) {
            Thread.sleep(retry.delayAfter(client.failure(busy.withoutContent()), true));
        }
        return left;
    }

    /** A delete of nothing has the status 404, and no error. */
    static List<Optional<SearchError>> results(JsonParser json) throws IOException {
        List<Optional<SearchError>> results = new ArrayList<>();
        JsonFields.eachIn(
                json,
                "items",
                () -> JsonFields.each(json, operation -> {
                    JsonTree item = JsonTree.read(json);
                    int status = item.path("status").value() instanceof Number number ? number.intValue() : 500;
                    boolean done = item.path("error").value() == null
                            && (status / 100 == 2 || (status == 404 && operation.equals("delete")));
                    results.add(done ? Optional.empty() : Optional.of(SearchError.of(status, item.path("error"))));
                }));
        return results;
    }
}
