// SPDX-License-Identifier: Apache-2.0
package io.couchflow.couchbase.source;

import com.google.common.collect.Iterables;
import io.couchflow.errors.ServerException;
import io.couchflow.http.ConnectionValidator;
import io.couchflow.http.HttpReply;
import io.couchflow.http.RequestLimits;
import io.couchflow.http.RetryRule;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiConsumer;
import org.apache.kafka.common.config.AbstractConfig;

/** Tries the settings against the gateway, and names the one that is at fault. */
record GatewayValidator(GatewaySettings settings, GatewayClient gateway, ConnectionValidator problems) {
    /** Of a long list, the rest are checked when the task starts. */
    private static final int MAX_KEYSPACES = 20;

    static void check(AbstractConfig config, BiConsumer<String, String> reported) {
        GatewaySettings settings = new GatewaySettings(config).withShortTimeout();
        ConnectionValidator problems = new ConnectionValidator(reported);
        settings.check(problems);
        settings.http().tls().check(problems);
        if (problems.any()) {
            return;
        }
        try (GatewayClient gateway = new GatewayClient(settings.http())) {
            GatewayValidator validator = new GatewayValidator(settings, gateway, problems);
            problems.serverIsThereIf(gateway.transport::hasAnswered);
            problems.attemptUnlessBlocked(GatewaySettings.URL, validator::checkRoot);
            if (!problems.any()) {
                problems.attempt(GatewaySettings.URL, validator::checkAddress);
            }
            if (!problems.any()) {
                problems.attempt(GatewaySettings.KEYSPACES, validator::checkKeyspaces);
            }
        }
    }

    /**
     * A proxy may hide the root, so it is asked only to explain a mistake. With a final slash, or a database in the URL
     * would redirect.
     */
    private void checkRoot() throws InterruptedException {
        HttpReply reply = gateway.get(gateway.url(""));
        boolean isOtherServer = !reply.field("couchdb").isEmpty() && !reply.isFromSyncGateway();
        if (isOtherServer || !reply.field("update_seq").isEmpty()) {
            throw notTheRoot("");
        }
    }

    private void checkAddress() throws InterruptedException {
        String first = settings.keyspaces().iterator().next();
        HttpReply reply = gateway.get(new RemoteKeyspace(gateway, first, settings.channels()).databaseUrl());
        if (reply.status() / 100 == 3) {
            throw ServerException.fatal(GatewayClient.explain(reply));
        }
        boolean isOtherAnswer = reply.isOk()
                ? reply.field("state").isEmpty()
                : RetryRule.of(reply) == RetryRule.UNROUTED
                        || reply.field("reason").equals("unknown URL");
        if (isOtherAnswer) {
            throw notTheRoot(" " + reply.describe());
        }
    }

    private ServerException notTheRoot(String evidence) {
        return ServerException.fatal(settings.http().settings().url() + " is not the root of a Sync Gateway. "
                + GatewaySettings.URL + " is the address of its public or admin port, without a database." + evidence);
    }

    private void checkKeyspaces() throws InterruptedException {
        List<HttpReply> refusals = new ArrayList<>();
        boolean loginWorks = false;
        for (String name : Iterables.limit(settings.keyspaces(), MAX_KEYSPACES)) {
            RemoteKeyspace keyspace = new RemoteKeyspace(gateway, name, settings.channels());
            HttpReply reply = gateway.get(keyspace.databaseUrl());
            if (reply.isDenied()) {
                refusals.add(reply);
            } else {
                loginWorks |= reply.isOk();
                problems.attempt(GatewaySettings.KEYSPACES, () -> checkFeed(keyspace));
            }
        }
        // The public port refuses a missing database just as it does a wrong password.
        for (HttpReply refusal : refusals) {
            problems.accept(
                    loginWorks ? GatewaySettings.KEYSPACES : GatewaySettings.PASSWORD, GatewayClient.explain(refusal));
        }
    }

    private void checkFeed(RemoteKeyspace keyspace) throws InterruptedException {
        RequestLimits usual = settings.http().settings().defaultLimits();
        // From the head, so that the gateway scans nothing.
        keyspace.changes(keyspace.changesUrl(Long.toString(FeedHead.of(keyspace).seq()), 1), usual);
        if (keyspace.channels.size() > 1) {
            problems.attempt(
                    GatewaySettings.CHANNELS, () -> new DocumentLookups(keyspace, usual).inChannels(List.of("any")));
        }
    }
}
