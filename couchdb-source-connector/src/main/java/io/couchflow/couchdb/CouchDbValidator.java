// SPDX-License-Identifier: Apache-2.0
package io.couchflow.couchdb;

import com.google.common.collect.Iterables;
import io.couchflow.couchdb.connection.CouchDbConnection;
import io.couchflow.couchdb.connection.CouchDbServerCheck;
import io.couchflow.couchdb.view.MapFunctions;
import io.couchflow.http.ConnectionValidator;
import io.couchflow.http.HttpReply;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.regex.Pattern;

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
        try (functions) {
            new CouchDbServerCheck(settings.connection(), problems).run(this::checkDatabases);
        }
    }

    private void checkDatabases(CouchDbConnection server) {
        List<String> names = new ArrayList<>(settings.databases());
        Pattern regex = settings.regex();
        if (regex != null) {
            problems.attempt(
                    CouchDbSettings.DATABASES_REGEX,
                    () -> DatabaseWatch.matching(server, regex).stream()
                            .findFirst()
                            .ifPresent(names::add));
        }
        for (String name : Iterables.limit(names, MAX_DATABASES)) {
            problems.attempt(CouchDbSettings.DATABASES, () -> checkDatabase(new RemoteDatabase(server, name)));
        }
    }

    private void checkDatabase(RemoteDatabase database) throws InterruptedException {
        CouchDbConnection server = database.server();
        HttpReply reply = server.confirmed(database.url(), null, server.defaultLimits());
        if (reply.status() == 401) {
            problems.accept(
                    settings.connection().loginSetting(),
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
}
