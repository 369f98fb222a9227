// SPDX-License-Identifier: Apache-2.0
package io.couchflow.copy.elastic;

import com.fasterxml.jackson.core.JsonParser;
import io.couchflow.errors.TargetException.Reason;
import io.couchflow.http.HttpReply;
import io.couchflow.json.Json;
import io.couchflow.json.JsonFields;
import io.couchflow.json.JsonTree;
import io.couchflow.retry.RetryPolicy;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;

/** Sends actions until the cluster has taken each one. */
final class BulkRequest {
    /** Past this, a busy cluster counts as an outage, and the user is warned. */
    private static final Duration BUSY_TIMEOUT = Duration.ofSeconds(20);

    private final SearchClient client;
    private final long version;
    private final Consumer<String> storedAsText;
    private final RetryPolicy retry = new RetryPolicy(BUSY_TIMEOUT, BUSY_TIMEOUT, quiet -> {});

    /** @param storedAsText hears the id of each document that the mapping refused */
    BulkRequest(SearchClient client, long version, Consumer<String> storedAsText) {
        this.client = client;
        this.version = version;
        this.storedAsText = storedAsText;
    }

    void send(List<BulkAction> actions) throws InterruptedException {
        for (List<BulkAction> left = actions; !left.isEmpty(); ) {
            HttpReply reply = client.send(
                    "POST", "filter_path=items.*.status,items.*.error", BulkAction.request(left, version), "_bulk");
            if (reply.status() == 413) {
                sendHalves(left);
                return;
            }
            if (reply.isOk() || !SearchError.of(reply).isBusy()) {
                left = unfinished(left, client.read(reply, BulkRequest::results));
            } else {
                pause(SearchError.of(reply));
            }
        }
    }

    private void sendHalves(List<BulkAction> actions) throws InterruptedException {
        if (actions.size() == 1) {
            throw client.failure(
                    Reason.TARGET,
                    "the document " + Json.quote(actions.get(0).id())
                            + " is larger than a request may be. Raise http.max_content_length, or a proxy's limit");
        }
        send(actions.subList(0, actions.size() / 2));
        send(actions.subList(actions.size() / 2, actions.size()));
    }

    private List<BulkAction> unfinished(List<BulkAction> sent, List<Optional<SearchError>> results)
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
                    storedAsText.accept(action.id());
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
            pause(busy);
        }
        return left;
    }

    private void pause(SearchError busy) throws InterruptedException {
        Thread.sleep(retry.delayAfter(client.failure(busy.withoutContent()), true));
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
