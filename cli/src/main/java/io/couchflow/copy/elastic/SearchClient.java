// SPDX-License-Identifier: Apache-2.0
package io.couchflow.copy.elastic;

import com.fasterxml.jackson.jr.ob.JSON;
import io.couchflow.copy.CopyException;
import io.couchflow.copy.CopyException.Reason;
import io.couchflow.feed.SourceException;
import io.couchflow.feed.http.Allowance;
import io.couchflow.feed.http.HttpSettings;
import io.couchflow.feed.http.Reply;
import io.couchflow.feed.http.Transport;
import io.couchflow.feed.http.Tree;
import io.couchflow.tables.Catalog;
import io.couchflow.tables.Json;
import io.couchflow.tables.TableNames;
import java.util.Map;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import okhttp3.MediaType;
import okhttp3.Request;
import okhttp3.RequestBody;
import org.jspecify.annotations.Nullable;

/** Asks the cluster once, and throws a {@link CopyException} that says whether waiting may help. Threads may share it. */
public final class SearchClient implements AutoCloseable {
    static final String PREFIX = "elasticsearch";
    /** The server itself waits a minute for a shard. */
    private static final String TIMEOUT = "90s";

    private static final MediaType JSON_TYPE = MediaType.get("application/json");

    private final ElasticDestination destination;
    private final Allowance allowance;
    private final Transport transport;

    SearchClient(ElasticDestination destination, String caFile, Map<String, String> proxySettings) {
        this.destination = destination;
        Map<String, String> values = Map.of(
                PREFIX + HttpSettings.URL, destination.url().toString(),
                PREFIX + HttpSettings.TLS_CA, caFile,
                PREFIX + HttpSettings.TIMEOUT, TIMEOUT);
        HttpSettings settings = HttpSettings.of(PREFIX, values, proxySettings);
        this.allowance = settings.usualAllowance();
        this.transport = translated(() -> new Transport(settings, false));
    }

    public ElasticDestination destination() {
        return destination;
    }

    /** The catalog, for reading. It is empty if the command has never written here. */
    public Catalog catalog() {
        return new Catalog(new ElasticCatalogLog(new State(this)), TableNames.LOCAL);
    }

    /** Creates or replaces it. */
    public void putIndexTemplate(String name, Object body) {
        Reply reply = send("PUT", null, body, "_index_template", name);
        if (Refusal.of(reply).isDenial()) {
            throw failure(
                    Reason.TARGET,
                    "a template needs the cluster privilege manage_index_templates. Without --apply, the requests are"
                            + " printed, for an administrator to run");
        }
        accepted(reply);
    }

    /**
     * Returns any answer at all.
     *
     * @param query taken as it is
     * @param body null, bytes, or Maps and Lists to be written as JSON
     */
    Reply send(String method, @Nullable String query, @Nullable Object body, String... path) {
        Request.Builder request = new Request.Builder()
                .url(destination.url().resolve(path).encodedQuery(query).build())
                .method(method, body == null ? null : RequestBody.create(bytes(body), JSON_TYPE));
        String authorization = destination.authorization();
        if (!authorization.isEmpty()) {
            request.header("Authorization", authorization);
        }
        return translated(() -> transport.exchange(request.build(), allowance));
    }

    /** The JSON of a success. */
    Tree accepted(Reply reply) {
        return read(reply, Tree::read);
    }

    <T> T read(Reply reply, Reply.Reading<T> reading) {
        if (!reply.isOk()) {
            throw failure(Refusal.of(reply));
        }
        return translated(() -> reply.read(reading));
    }

    CopyException failure(Refusal refusal) {
        return failure(refusal.mayPass() ? Reason.OUTAGE : Reason.TARGET, refusal.toString());
    }

    CopyException failure(Reason reason, String cause) {
        return new CopyException(reason, "Cannot use " + destination + ": " + cause + ".");
    }

    private <T> T translated(Supplier<T> call) {
        try {
            return call.get();
        } catch (SourceException e) {
            throw new CopyException(
                    e.remedy() == SourceException.Remedy.RETRY ? Reason.OUTAGE : Reason.TARGET,
                    String.valueOf(e.getMessage())
                            .replaceFirst(
                                    "^Cannot read from [^ ]+:",
                                    Matcher.quoteReplacement("Cannot use " + destination + ":"))
                            .replace(PREFIX + HttpSettings.TLS_CA, ElasticDestination.CA_VARIABLE));
        }
    }

    private static byte[] bytes(Object body) {
        return body instanceof byte[] raw ? raw : Json.write(json -> JSON.std.write(body, json));
    }

    @Override
    public void close() {
        transport.close();
    }
}
