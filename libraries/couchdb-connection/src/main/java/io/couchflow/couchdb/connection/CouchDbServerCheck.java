// SPDX-License-Identifier: Apache-2.0
package io.couchflow.couchdb.connection;

import io.couchflow.errors.ServerException;
import io.couchflow.http.ConnectionValidator;
import io.couchflow.http.HttpReply;
import java.util.function.Consumer;

/** Tries the address and the login against the server, and names the setting that is at fault. */
public record CouchDbServerCheck(CouchDbConnectionSettings settings, ConnectionValidator problems) {
    /** Each step runs only while no problem has been reported. The last is the connector's own. */
    public void run(Consumer<CouchDbConnection> checkDatabases) {
        settings.http().tls().check(problems);
        if (problems.any()) {
            return;
        }
        try (CouchDbConnection server = new CouchDbConnection(settings)) {
            problems.serverIsThereIf(server::hasAnswered);
            problems.attemptUnlessBlocked(CouchDbConnectionSettings.URL, () -> checkRoot(server));
            if (!problems.any()) {
                problems.attempt(CouchDbConnectionSettings.URL, () -> checkAddressAndLogin(server));
            }
            if (!problems.any()) {
                checkDatabases.accept(server);
            }
        }
    }

    /** Any greeting will do, and so will none. The root is asked only to explain a mistake. */
    private void checkRoot(CouchDbConnection server) throws InterruptedException {
        HttpReply reply = server.anonymousGet(server.url(""));
        refuseSyncGateway(reply);
        // CouchDB says "access this db" of a database that is not public.
        if (!reply.field("db_name").isEmpty()
                || reply.lacksDatabase()
                || reply.field("reason").contains("access this db")) {
            throw notTheRoot("");
        }
    }

    /** Asks for something that the connector needs, since a gateway may pass on nothing else. */
    private void checkAddressAndLogin(CouchDbConnection server) throws InterruptedException {
        String first = settings.database().orElse("_all_dbs");
        HttpReply reply;
        try {
            reply = server.confirmed(server.url(first), null, server.defaultLimits());
        } catch (ServerException e) {
            if (e.isRetriable()) {
                throw e;
            }
            problems.accept(settings.loginSetting(), String.valueOf(e.getMessage()));
            return;
        }
        refuseSyncGateway(reply);
        if (reply.status() / 100 == 3) {
            throw CouchDbConnection.refusal(reply);
        }
        boolean describesDatabase = !reply.field("update_seq").isEmpty();
        if (reply.isOk()
                ? !describesDatabase && !(settings.database().isEmpty() && server.hasAnswered())
                : !reply.isDenied() && !reply.lacksDatabase()) {
            throw notTheRoot(" " + reply.describe() + CouchDbConnection.adviceOnEscapes(reply));
        }
    }

    private void refuseSyncGateway(HttpReply reply) {
        if (reply.isFromSyncGateway()) {
            throw ServerException.fatal(
                    settings.http().settings().url()
                            + " is a Sync Gateway. To read it, use SyncGatewaySourceConnector, or the command's --sync-gateway.");
        }
    }

    private ServerException notTheRoot(String evidence) {
        return ServerException.fatal(settings.http().settings().url() + " is not the root of a CouchDB server. "
                + CouchDbConnectionSettings.URL + " is the server's address, without a database." + evidence);
    }
}
