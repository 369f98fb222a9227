// SPDX-License-Identifier: Apache-2.0
package io.couchflow.couchdb.connection;

import io.couchflow.errors.ServerException;
import io.couchflow.http.HttpReply;
import io.couchflow.http.HttpTransport;
import io.couchflow.http.ServerUrl;
import io.couchflow.json.JsonTree;
import java.time.Instant;
import okhttp3.FormBody;
import okhttp3.Headers;
import okhttp3.Request;
import org.jspecify.annotations.Nullable;

/** Cloudant's tokens, from an IAM API key. */
final class IamLogin implements Login {
    private final CouchDbConnectionSettings settings;
    private final HttpTransport transport;

    private Headers credentials = Headers.of();
    private Instant renewAt = Instant.MIN;

    IamLogin(CouchDbConnectionSettings settings, HttpTransport transport) {
        this.settings = settings;
        this.transport = transport;
    }

    @Override
    public HttpReply send(Exchange exchange) throws InterruptedException {
        Headers used = credentials(null);
        HttpReply reply = exchange.with(used);
        return reply.status() == 401 ? exchange.with(credentials(used)) : reply;
    }

    private synchronized Headers credentials(@Nullable Headers refused) throws InterruptedException {
        if (!credentials.equals(refused) && Instant.now().isBefore(renewAt)) {
            return credentials;
        }
        Request request = new Request.Builder()
                .url(ServerUrl.parse(settings.config().getString(CouchDbConnectionSettings.IAM_URL))
                        .base())
                .header("Accept", "application/json")
                .post(new FormBody.Builder()
                        .add("grant_type", "urn:ibm:params:oauth:grant-type:apikey")
                        .add("apikey", settings.secret(CouchDbConnectionSettings.IAM_API_KEY))
                        .build())
                .build();
        HttpReply reply = transport.send(request, settings.http().settings().defaultLimits());
        if (!reply.isOk()) {
            throw ServerException.fatal(
                    "IAM refused " + CouchDbConnectionSettings.IAM_API_KEY + " with status " + reply.status() + ".");
        }
        JsonTree grant = reply.tree();
        String token = grant.text("access_token");
        String seconds = grant.text("expires_in");
        if (!token.matches("\\p{Graph}+") || !seconds.matches("\\d{1,9}")) {
            throw reply.malformed("has no token");
        }
        // Renewed after four fifths of its life.
        renewAt = Instant.now().plusMillis(Long.parseLong(seconds) * 800);
        credentials = Login.bearer(token);
        return credentials;
    }
}
