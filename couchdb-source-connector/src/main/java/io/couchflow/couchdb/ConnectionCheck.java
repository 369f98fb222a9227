// SPDX-License-Identifier: Apache-2.0
package io.couchflow.couchdb;

import com.google.common.collect.Iterables;
import io.couchflow.couchdb.view.MapFunctions;
import io.couchflow.feed.Findings;
import io.couchflow.feed.SourceException;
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
    private final MapFunctions functions = new MapFunctions();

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
        try (Server server = new Server(settings);
                functions) {
            problems.serverIsThereIf(server::hasAnswered);
            problems.attemptUnlessBlocked(CouchDbSettings.URL, () -> checkRoot(server));
            if (!problems.any()) {
                problems.attempt(CouchDbSettings.URL, () -> checkAddressAndLogin(server));
            }
            if (!problems.any()) {
                checkDatabases(server);
            }
        }
    }

    /** Any greeting will do, and so will none. The root is asked only to explain a mistake. */
    private void checkRoot(Server server) throws InterruptedException {
        Reply reply = server.anonymousGet(server.url(""));
        refuseSyncGateway(reply);
        // The last is CouchDB's word on a database that is not public.
        if (!reply.field("db_name").isEmpty()
                || reply.lacksDatabase()
                || reply.field("reason").contains("access this db")) {
            throw notTheRoot("");
        }
    }

    /** Asks for something that the copy needs, since a gateway may pass on nothing else. */
    private void checkAddressAndLogin(Server server) throws InterruptedException {
        String first = settings.databases().stream().findFirst().orElse("_all_dbs");
        Reply reply;
        try {
            reply = server.confirmed(server.url(first), null, server.usualAllowance());
        } catch (SourceException e) {
            if (e.isRetriable()) {
                throw e;
            }
            problems.accept(secretSetting(), String.valueOf(e.getMessage()));
            return;
        }
        refuseSyncGateway(reply);
        if (reply.status() / 100 == 3) {
            throw Server.refusal(reply);
        }
        boolean describesDatabase = !reply.field("update_seq").isEmpty();
        if (reply.isOk()
                ? !describesDatabase && !(settings.databases().isEmpty() && server.hasAnswered())
                : !reply.isDenied() && !reply.lacksDatabase()) {
            throw notTheRoot(" " + reply.describe() + Server.adviceOnEscapes(reply));
        }
    }

    private void refuseSyncGateway(Reply reply) {
        if (reply.isFromSyncGateway()) {
            throw SourceException.fatal(settings.url() + " is a Sync Gateway. Use SyncGatewaySourceConnector, or the"
                    + " command's --sync-gateway.");
        }
    }

    private SourceException notTheRoot(String evidence) {
        return SourceException.fatal(settings.url() + " is not the root of a CouchDB server. " + CouchDbSettings.URL
                + " is the server's address, without a database." + evidence);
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
        Server server = database.server();
        Reply reply = server.confirmed(database.url(), null, server.usualAllowance());
        if (reply.status() == 401) {
            problems.accept(
                    secretSetting(), String.valueOf(Server.refusal(reply).getMessage()));
            return;
        }
        database.successful(reply);
        if (!settings.since().equals(Seqs.BEGINNING)) {
            problems.attempt(CouchDbSettings.SINCE, () -> new Changes(database).first(settings.since()));
        }
        problems.attempt(
                settings.text(CouchDbSettings.VIEW).isEmpty() ? CouchDbSettings.SELECTOR : CouchDbSettings.VIEW,
                () -> Selection.of(database, settings, functions).fingerprint());
    }

    private String secretSetting() {
        return Stream.of(CouchDbSettings.BEARER_TOKEN, CouchDbSettings.IAM_API_KEY)
                .filter(name -> !settings.secret(name).isEmpty())
                .findFirst()
                .orElse(CouchDbSettings.PASSWORD);
    }
}
