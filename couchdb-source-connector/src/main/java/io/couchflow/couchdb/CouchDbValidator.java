// SPDX-License-Identifier: Apache-2.0
package io.couchflow.couchdb;

import com.google.common.collect.Iterables;
import io.couchflow.couchdb.view.MapFunctions;
import io.couchflow.errors.ServerException;
import io.couchflow.http.ConnectionValidator;
import io.couchflow.http.HttpReply;
import io.couchflow.http.Tls;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Tries the settings against the server, and names the one that is at fault. */
final class CouchDbValidator {
    /** Of a long list, the rest are checked when the task starts. */
    private static final int MAX_DATABASES = 20;

    private final CouchDbSettings settings;
    private final ConnectionValidator problems;
    private final MapFunctions functions = new MapFunctions();

    CouchDbValidator(CouchDbSettings settings, BiConsumer<String, String> problems) {
        this.settings = settings;
        this.problems = new ConnectionValidator(problems);
    }

    void run() {
        settings.check(problems);
        Tls.check(settings.http(), problems);
        if (problems.any()) {
            return;
        }
        try (CouchDbConnection server = new CouchDbConnection(settings);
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
    private void checkRoot(CouchDbConnection server) throws InterruptedException {
        HttpReply reply = server.anonymousGet(server.url(""));
        refuseSyncGateway(reply);
        // The last is CouchDB's word on a database that is not public.
        if (!reply.field("db_name").isEmpty()
                || reply.lacksDatabase()
                || reply.field("reason").contains("access this db")) {
            throw notTheRoot("");
        }
    }

    /** Asks for something that the copy needs, since a gateway may pass on nothing else. */
    private void checkAddressAndLogin(CouchDbConnection server) throws InterruptedException {
        String first = settings.databases().stream().findFirst().orElse("_all_dbs");
        HttpReply reply;
        try {
            reply = server.confirmed(server.url(first), null, server.usualAllowance());
        } catch (ServerException e) {
            if (e.isRetriable()) {
                throw e;
            }
            problems.accept(secretSetting(), String.valueOf(e.getMessage()));
            return;
        }
        refuseSyncGateway(reply);
        if (reply.status() / 100 == 3) {
            throw CouchDbConnection.refusal(reply);
        }
        boolean describesDatabase = !reply.field("update_seq").isEmpty();
        if (reply.isOk()
                ? !describesDatabase && !(settings.databases().isEmpty() && server.hasAnswered())
                : !reply.isDenied() && !reply.lacksDatabase()) {
            throw notTheRoot(" " + reply.describe() + CouchDbConnection.adviceOnEscapes(reply));
        }
    }

    private void refuseSyncGateway(HttpReply reply) {
        if (reply.isFromSyncGateway()) {
            throw ServerException.fatal(settings.url() + " is a Sync Gateway. Use SyncGatewaySourceConnector, or the"
                    + " command's --sync-gateway.");
        }
    }

    private ServerException notTheRoot(String evidence) {
        return ServerException.fatal(settings.url() + " is not the root of a CouchDB server. " + CouchDbSettings.URL
                + " is the server's address, without a database." + evidence);
    }

    private void checkDatabases(CouchDbConnection server) {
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
        CouchDbConnection server = database.server();
        HttpReply reply = server.confirmed(database.url(), null, server.usualAllowance());
        if (reply.status() == 401) {
            problems.accept(
                    secretSetting(),
                    String.valueOf(CouchDbConnection.refusal(reply).getMessage()));
            return;
        }
        database.successful(reply);
        if (!settings.since().equals(Seqs.BEGINNING)) {
            problems.attempt(CouchDbSettings.SINCE, () -> new ChangesRequests(database).first(settings.since()));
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
