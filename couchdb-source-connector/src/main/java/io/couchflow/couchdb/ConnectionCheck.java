// SPDX-License-Identifier: Apache-2.0
package io.couchflow.couchdb;

import com.google.common.collect.Iterables;
import io.couchflow.feed.Findings;
import io.couchflow.feed.SourceException;
import io.couchflow.feed.http.PageRequest;
import io.couchflow.feed.http.Reply;
import io.couchflow.feed.http.Tls;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Tries the settings against the server, and names the one that is at fault. */
final class ConnectionCheck {
    /** Of a long list, the rest are checked when the task starts. */
    private static final int MAX_DATABASES = 20;

    private final CouchDbSettings settings;
    private final Findings problems;

    ConnectionCheck(CouchDbSettings settings, BiConsumer<String, String> problems) {
        this.settings = settings;
        this.problems = new Findings(problems);
    }

    void run() {
        settings.check(problems);
        Tls.check(settings.http(), problems);
        if (problems.any()) {
            return;
        }
        try (Server server = new Server(settings)) {
            problems.attempt(CouchDbSettings.URL, () -> checkUrl(server));
            if (!problems.any()) {
                problems.attempt(secretSetting(), () -> checkLogin(server));
            }
            if (!problems.any()) {
                checkDatabases(server);
            }
        }
    }

    private void checkUrl(Server server) throws InterruptedException {
        Reply reply = server.anonymousGet(server.url());
        boolean wantsLogin = reply.status() == 401 || reply.status() == 403;
        // CouchDB's words for a database that is not public.
        boolean isDatabase = reply.field("reason").contains("access this db");
        if (reply.status() / 100 == 3) {
            throw Server.refusal(reply);
        }
        if (reply.isFromSyncGateway()) {
            throw SourceException.fatal(settings.url() + " is a Sync Gateway. Use SyncGatewaySourceConnector, or the"
                    + " command's --sync-gateway.");
        }
        if (isDatabase || (!wantsLogin && reply.field("couchdb").isEmpty())) {
            throw SourceException.fatal(settings.url() + " is not the root of a CouchDB server. " + CouchDbSettings.URL
                    + " is the server's address, without a database.");
        }
    }

    private static void checkLogin(Server server) throws InterruptedException {
        Reply reply = server.get(server.url());
        if (!reply.isOk()) {
            throw Server.refusal(reply);
        }
    }

    private void checkDatabases(Server server) {
        List<String> names = new ArrayList<>(settings.databases());
        Pattern regex = settings.regex();
        if (regex != null) {
            problems.attempt(
                    CouchDbSettings.DATABASES_REGEX,
                    () -> DatabaseWatch.allDatabases(server).stream()
                            .filter(name ->
                                    !name.startsWith("_") && regex.matcher(name).matches())
                            .findFirst()
                            .ifPresent(names::add));
        }
        for (String name : Iterables.limit(names, MAX_DATABASES)) {
            problems.attempt(CouchDbSettings.DATABASES, () -> checkDatabase(new RemoteDatabase(server, name)));
        }
    }

    private void checkDatabase(RemoteDatabase database) throws InterruptedException {
        Reply reply = database.server().get(database.url());
        if (reply.status() == 401) {
            problems.accept(
                    secretSetting(), String.valueOf(Server.refusal(reply).getMessage()));
            return;
        }
        database.successful(reply);
        Changes changes = new Changes(database, settings);
        PageRequest one = new PageRequest(1, false, database.server().usualAllowance());
        if (!settings.since().equals(Seqs.BEGINNING)) {
            problems.attempt(CouchDbSettings.SINCE, () -> changes.ids(settings.since(), one));
        }
        // From now on, so that the server scans nothing.
        Filter.of(settings)
                .ifPresent(filter ->
                        problems.attempt(CouchDbSettings.SELECTOR, () -> changes.matchingIds(filter, Seqs.NOW, one)));
        if (!settings.text(CouchDbSettings.VIEW).isEmpty()) {
            problems.attempt(CouchDbSettings.VIEW, () -> {
                RemoteView view = new RemoteView(database, ViewName.parse(settings.text(CouchDbSettings.VIEW)));
                view.definition();
                view.checkDefinition();
                view.checkKeysSoFar();
            });
        }
    }

    private String secretSetting() {
        return Stream.of(CouchDbSettings.BEARER_TOKEN, CouchDbSettings.IAM_API_KEY)
                .filter(name -> !settings.secret(name).isEmpty())
                .findFirst()
                .orElse(CouchDbSettings.PASSWORD);
    }
}
