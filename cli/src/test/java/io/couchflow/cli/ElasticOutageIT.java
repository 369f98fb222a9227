// SPDX-License-Identifier: Apache-2.0
package io.couchflow.cli;

import static io.couchflow.cli.SearchCopy.SERVER;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.couchflow.cli.console.Console;
import io.couchflow.testkit.Database;
import io.couchflow.testkit.Fault;
import io.couchflow.testkit.FaultProxy;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;

/** A real Elasticsearch that is away, full or busy. */
class ElasticOutageIT {
    private static final Duration PATIENCE = Duration.ofMinutes(2);
    private static final Predicate<String> BULK = Pattern.compile("/_bulk").asPredicate();

    private final SearchCopy copy = new SearchCopy();
    private final Database database = copy.database;
    private final StringWriter said = new StringWriter();

    @Test
    void aFullDiskAndARestartAreWaitedFor() {
        database.put("{\"_id\":\"a\"}", "{\"_id\":\"b\"}");
        copy.once().succeeded();
        database.put("{\"_id\":\"a\",\"n\":1}");
        database.delete("b");

        floodStage(copy.index(), true);
        CompletableFuture<Integer> run = CompletableFuture.supplyAsync(() -> Main.run(
                new Console(new PrintWriter(said), new PrintWriter(said), Map.of()),
                copy.arguments(SERVER.url(), "--once", "--set", "retry.timeout=10m")
                        .toArray(String[]::new)));
        try {
            awaitWarning("flood-stage");
            SERVER.restart(() -> awaitWarning("connection"));
        } finally {
            floodStage(copy.index(), null);
        }

        assertThat(run.join()).as(said.toString()).isZero();
        assertThat(said.toString()).contains("takes changes again");
        copy.assertExact();
    }

    @Test
    void rejectedRequestsAndItemsAreSentAgain() {
        database.put("{\"_id\":\"a\"}", "{\"_id\":\"b\"}");
        String busy = "{\"index\":{\"status\":429,\"error\":{\"type\":\"es_rejected_execution_exception\"}}}";
        String away = "{\"index\":{\"status\":503,\"error\":{\"type\":\"unavailable_shards_exception\"}}}";
        try (FaultProxy proxy = FaultProxy.start(SERVER.url())) {
            proxy.inject(BULK, Fault.reply(429, "", Map.of()));
            proxy.inject(BULK, Fault.reply(200, "{\"items\":[" + busy + "," + busy + "]}", Map.of()));
            proxy.inject(BULK, Fault.reply(200, "{\"items\":[" + away + "," + away + "]}", Map.of()));
            proxy.inject(BULK, Fault.reply(200, "{}", Map.of()));
            proxy.inject(BULK, Fault.reply(413, "", Map.of()));
            copy.onceThrough(proxy.url()).succeeded();
        }
        copy.assertExact();
    }

    @Test
    void aPageWhoseCheckpointWasLostIsReplayedWhileItsDocumentsMove() {
        database.put("{\"_id\":\"moves\",\"type\":\"x\"}", "{\"_id\":\"goes\",\"type\":\"x\"}");
        try (FaultProxy proxy = FaultProxy.start(SERVER.url())) {
            proxy.always(
                    request -> request.contains("/database")
                            && proxy.requests().stream().anyMatch(BULK),
                    Fault.reply(403, "", Map.of()));
            copy.onceThrough(proxy.url(), "--split", "type").failedWith("403");
        }
        assertThat(SERVER.documents(copy.index() + "_x")).hasSize(2);
        database.put("{\"_id\":\"moves\",\"type\":\"y\"}");
        database.delete("goes");

        copy.once("--split", "type").succeeded();
        copy.assertExact();
    }

    @Test
    void aDocumentPastTheRequestLimitIsNamedAndNotSkipped() {
        database.put("{\"_id\":\"large\"}");
        try (FaultProxy proxy = FaultProxy.start(SERVER.url())) {
            proxy.always(BULK, Fault.reply(413, "", Map.of()));
            copy.onceThrough(proxy.url()).failedWith("\"large\" is larger than a request may be");
        }
        copy.once().succeeded();
        copy.assertExact();
    }

    private void awaitWarning(String text) {
        await().atMost(PATIENCE).untilAsserted(() -> assertThat(said.toString()).contains(text));
    }

    /** The block that a node puts on its indices when its disk is nearly full. */
    private static void floodStage(String index, @Nullable Boolean blocked) {
        SERVER.request("PUT", "/" + index + "/_settings", "{\"index.blocks.read_only_allow_delete\":" + blocked + "}");
    }
}
