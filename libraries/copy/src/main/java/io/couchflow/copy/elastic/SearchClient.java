// SPDX-License-Identifier: Apache-2.0
package io.couchflow.copy.elastic;

import com.fasterxml.jackson.jr.ob.JSON;
import io.couchflow.errors.ServerException;
import io.couchflow.errors.TargetException;
import io.couchflow.errors.TargetException.Reason;
import io.couchflow.http.HttpReply;
import io.couchflow.http.HttpSettings;
import io.couchflow.http.HttpTransport;
import io.couchflow.http.Proxies;
import io.couchflow.http.RequestLimits;
import io.couchflow.http.Tls;
import io.couchflow.json.Json;
import io.couchflow.json.JsonTree;
import io.couchflow.tables.catalog.Catalog;
import io.couchflow.tables.catalog.TableNames;
import java.time.Duration;
import java.util.function.Supplier;
import okhttp3.MediaType;
import okhttp3.Request;
import okhttp3.RequestBody;
import org.jspecify.annotations.Nullable;

/** Asks the cluster once, and throws a {@link TargetException} that says whether waiting may help. Threads may share it. */
public final class SearchClient implements AutoCloseable {
    /** The server itself waits a minute for a shard. */
    private static final Duration TIMEOUT = Duration.ofSeconds(90);

    private static final MediaType JSON_TYPE = MediaType.get("application/json");

    private final ElasticDestination destination;
    private final RequestLimits limits;
    private final HttpTransport transport;

    SearchClient(ElasticDestination destination, String caFile, Proxies proxies) {
        this.destination = destination;
        HttpSettings settings = new HttpSettings(
                destination.url(),
                Tls.trusting(caFile, ElasticDestination.CA_VARIABLE),
                proxies,
                TIMEOUT,
                destination.toString());
        this.limits = settings.defaultLimits();
        this.transport = asTargetFailure(() -> new HttpTransport(settings, false));
    }

    ElasticDestination destination() {
        return destination;
    }

    /** The catalog, for reading. It is empty if the command has never written here. */
    public Catalog catalog() {
        return new Catalog(new ElasticCatalogLog(new StateIndex(this)), TableNames.LOCAL);
    }

    /** Creates or replaces it. */
    public void putIndexTemplate(String name, Object body) {
        HttpReply reply = send("PUT", null, body, "_index_template", name);
        if (SearchError.of(reply).isDenial()) {
            throw failure(
                    Reason.TARGET,
                    "a template needs the cluster privilege manage_index_templates. Or have the requests only"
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
    HttpReply send(String method, @Nullable String query, @Nullable Object body, String... path) {
        Request.Builder request = new Request.Builder()
                .url(destination.url().resolve(path).encodedQuery(query).build())
                .method(method, body == null ? null : RequestBody.create(bytes(body), JSON_TYPE));
        String authorization = destination.authorization();
        if (!authorization.isEmpty()) {
            request.header("Authorization", authorization);
        }
        return asTargetFailure(() -> transport.exchange(request.build(), limits));
    }

    /** The JSON of a success. */
    JsonTree accepted(HttpReply reply) {
        return read(reply, JsonTree::read);
    }

    <T> T read(HttpReply reply, HttpReply.Reading<T> reading) {
        if (!reply.isOk()) {
            throw failure(SearchError.of(reply));
        }
        return asTargetFailure(() -> reply.read(reading));
    }

    TargetException failure(SearchError error) {
        return failure(error.isRetriable() ? Reason.OUTAGE : Reason.TARGET, error.toString());
    }

    TargetException failure(Reason reason, String cause) {
        return new TargetException(reason, "Cannot use " + destination + ": " + cause + ".");
    }

    private <T> T asTargetFailure(Supplier<T> call) {
        try {
            return call.get();
        } catch (ServerException e) {
            throw new TargetException(
                    e.remedy() == ServerException.Remedy.RETRY ? Reason.OUTAGE : Reason.TARGET,
                    String.valueOf(e.getMessage()));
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
