// SPDX-License-Identifier: Apache-2.0
package io.couchflow.couchdb;

import com.google.common.collect.Iterables;
import io.couchflow.feed.SourceException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Tries the settings against the server, and names the one that is at fault. */
final class ConnectionCheck {
    /** Of a long list, the rest are checked when the task starts. */
    private static final int MAX_DATABASES = 20;

    private interface Attempt {
        void run() throws InterruptedException;
    }

    private final CouchDbSettings settings;
    private final BiConsumer<String, String> problems;
    private boolean failed;

    ConnectionCheck(CouchDbSettings settings, BiConsumer<String, String> problems) {
        this.settings = settings;
        this.problems = (name, message) -> {
            failed = true;
            problems.accept(name, message);
        };
    }

    void run() {
        settings.check(problems);
        if (!settings.text(CouchDbSettings.TLS_CA).isEmpty()) {
            attempt(CouchDbSettings.TLS_CA, () -> Tls.trust(settings));
        }
        if (!settings.text(CouchDbSettings.TLS_KEYSTORE).isEmpty()) {
            attempt(CouchDbSettings.TLS_KEYSTORE, () -> Tls.keys(settings));
        }
        if (failed) {
            return;
        }
        try (Server server = new Server(settings)) {
            attempt(CouchDbSettings.URL, () -> checkUrl(server));
            if (!failed) {
                attempt(secretSetting(), () -> checkLogin(server));
            }
            if (!failed) {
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
            attempt(
                    CouchDbSettings.DATABASES_REGEX,
                    () -> DatabaseWatch.allDatabases(server).stream()
                            .filter(name ->
                                    !name.startsWith("_") && regex.matcher(name).matches())
                            .findFirst()
                            .ifPresent(names::add));
        }
        for (String name : Iterables.limit(names, MAX_DATABASES)) {
            attempt(CouchDbSettings.DATABASES, () -> checkDatabase(new RemoteDatabase(server, name)));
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
            attempt(CouchDbSettings.SINCE, () -> changes.ids(settings.since(), one));
        }
        // From now on, so that the server scans nothing.
        Filter.of(settings)
                .ifPresent(
                        filter -> attempt(CouchDbSettings.SELECTOR, () -> changes.matchingIds(filter, Seqs.NOW, one)));
        if (!settings.text(CouchDbSettings.VIEW).isEmpty()) {
            attempt(CouchDbSettings.VIEW, () -> {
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

    private void attempt(String setting, Attempt attempt) {
        try {
            attempt.run();
        } catch (SourceException | Allowance.Exceeded e) {
            problems.accept(setting, String.valueOf(e.getMessage()));
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            problems.accept(setting, "The check was interrupted.");
        }
    }
}
