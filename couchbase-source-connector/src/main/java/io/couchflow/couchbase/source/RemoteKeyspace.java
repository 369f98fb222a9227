// SPDX-License-Identifier: Apache-2.0
package io.couchflow.couchbase.source;

import com.google.common.base.Splitter;
import io.couchflow.errors.ServerException;
import io.couchflow.feed.changes.ChangeRows;
import io.couchflow.http.HttpReply;
import io.couchflow.http.RequestLimits;
import io.couchflow.json.Json;
import io.couchflow.json.JsonTree;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import okhttp3.HttpUrl;

/** One collection behind a gateway, as seen through the followed channels. One thread at a time reads it. */
final class RemoteKeyspace {
    /** About 45 s of retries. A database is unknown to its gateway while either one starts or takes a new config. */
    private static final int MAX_REFUSALS = 12;

    final String name;
    /** Empty if there is no filter. */
    final List<String> channels;

    final GatewayClient gateway;

    /** Set when the database is found not to be online. */
    boolean wasOffline;

    private int refusalsLeft;

    RemoteKeyspace(GatewayClient gateway, String name, List<String> channels) {
        this.gateway = gateway;
        this.name = name;
        this.channels = channels;
    }

    /** From now on a refusal is not taken at once for a mistake in the settings. */
    void hasWorked() {
        refusalsLeft = MAX_REFUSALS;
    }

    HttpUrl.Builder databaseUrl() {
        return gateway.url(Splitter.on('.').splitToList(name).get(0), "");
    }

    JsonTree databaseInfo() throws InterruptedException {
        HttpReply reply = successful(gateway.get(databaseUrl()));
        JsonTree info = reply.tree();
        if (!info.text("update_seq").matches("\\d{1,18}")) {
            throw reply.malformed("does not describe a Sync Gateway database");
        }
        // One that is offline answers 200 here, with an update_seq of 0.
        if (!info.text("state").equals("Online")) {
            wasOffline = true;
            throw ServerException.retriable(
                    "The database of " + this + " is not online but " + Json.quote(info.text("state")) + ".");
        }
        return info;
    }

    /** A GET, because a POST ignores {@code revocations}. */
    HttpUrl.Builder changesUrl(String since, int limit) {
        return rowsUrl(since, limit, channels).addQueryParameter("revocations", "true");
    }

    /** The rows of these channels, or else of all the user's, without revocations. */
    HttpUrl.Builder rowsUrl(String since, int limit, List<String> filter) {
        HttpUrl.Builder url = gateway.url(name, "_changes")
                .addQueryParameter("since", since)
                .addQueryParameter("limit", Integer.toString(limit));
        return filter.isEmpty()
                ? url
                : url.addQueryParameter("filter", "sync_gateway/bychannel")
                        .addQueryParameter("channels", String.join(",", filter));
    }

    /** The answer may be short or empty although there is more: that is how the gateway reports its own failures. */
    ChangeRows changes(HttpUrl.Builder url, RequestLimits limits) throws InterruptedException {
        return ChangeRows.parse(successful(gateway.send(url, null, limits)));
    }

    /** A long poll. It comes back empty only if the gateway held it to the end, which a failing feed does not. */
    ChangeRows awaitChanges(HttpUrl.Builder url, RequestLimits limits, Duration wanted) throws InterruptedException {
        long millis = Math.min(wanted.toMillis(), Long.parseLong(gateway.settings.longPollMillis()));
        url.addQueryParameter("feed", "longpoll").addQueryParameter("timeout", Long.toString(millis));
        long start = System.nanoTime();
        ChangeRows page = changes(url, limits);
        if (page.rows.isEmpty() && TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - start) < millis * 9 / 10) {
            throw endedEarly();
        }
        return page;
    }

    ServerException endedEarly() {
        return ServerException.retriable("Sync Gateway ended the feed of " + this + " early. Its log says why.");
    }

    HttpReply successful(HttpReply reply) {
        if (reply.isOk()) {
            return reply;
        }
        if (Set.of(401, 403, 404).contains(reply.status()) && refusalsLeft > 0) {
            refusalsLeft--;
            throw ServerException.retriable(reply.describe());
        }
        throw ServerException.fatal(GatewayClient.explain(reply));
    }

    @Override
    public String toString() {
        return Json.quote(name);
    }
}
