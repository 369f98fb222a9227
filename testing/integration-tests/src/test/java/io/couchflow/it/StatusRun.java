// SPDX-License-Identifier: Apache-2.0
package io.couchflow.it;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.google.common.util.concurrent.Futures;
import io.couchflow.cli.Main;
import io.couchflow.cli.console.Console;
import io.couchflow.testkit.ConnectWorker;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.Map;
import java.util.concurrent.FutureTask;
import java.util.stream.Stream;

/** {@code couchflow status} on a thread of this JVM. */
final class StatusRun implements AutoCloseable {
    private final StringWriter output = new StringWriter();
    private final FutureTask<Integer> run;

    StatusRun(ConnectWorker worker, String... options) {
        String[] args = Stream.concat(Stream.of("status", "--connect", worker.url() + "/"), Stream.of(options))
                .toArray(String[]::new);
        PrintWriter printer = new PrintWriter(output, true);
        run = new FutureTask<>(() -> Main.run(new Console(printer, printer, Map.of()), args));
        new Thread(run).start();
    }

    /** Waits for the end. */
    int exitCode() {
        return Futures.getUnchecked(run);
    }

    String output() {
        return output.toString();
    }

    /** A connector in the last whole line of JSON, or a missing node. */
    JsonNode connector(String name) throws IOException {
        String line = output().substring(0, output().lastIndexOf('\n') + 1)
                .lines()
                .filter(text -> text.startsWith("{"))
                .reduce("{}", (earlier, later) -> later);
        JsonNode connectors = new ObjectMapper().readTree(line).path("connectors");
        return connectors
                .valueStream()
                .filter(connector -> connector.path("name").asText().equals(name))
                .findFirst()
                .orElse(connectors.path(-1));
    }

    @Override
    public void close() {
        run.cancel(true);
    }
}
