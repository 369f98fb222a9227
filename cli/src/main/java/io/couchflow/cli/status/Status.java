// SPDX-License-Identifier: Apache-2.0
package io.couchflow.cli.status;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.couchflow.cli.console.Console;
import io.couchflow.json.JsonTree;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One look at a cluster, as {@code --json} prints it. It holds no secret.
 *
 * @param time in milliseconds since 1970
 * @param problem why the worker could not be asked
 */
record Status(
        int version, long time, String worker, @Nullable String problem, List<Entry> connectors) {
    static final int VERSION = 1;

    /**
     * A connector.
     *
     * @param state the connector's, or FAILED if a task has failed
     * @param behind in changes for a source, and in records for a sink
     * @param atLeast whether there may be more than {@code behind}
     * @param note why {@code behind} is missing or incomplete
     */
    record Entry(
            String name,
            String type,
            String state,
            List<Task> tasks,
            List<String> causes,
            @Nullable Long behind,
            boolean atLeast,
            @Nullable Double perSecond,
            @Nullable String note,
            List<Offset> offsets) {
        Entry withRate(@Nullable Double rate) {
            return new Entry(name, type, state, tasks, causes, behind, atLeast, rate, note, offsets);
        }
    }

    record Task(String state, String worker) {}

    /**
     * A database or a topic's partition.
     *
     * @param position the number in the committed offset: 0 if there is none yet, and null if its form is unknown
     */
    record Offset(
            String name,
            @Nullable String committed,
            @Nullable Long position,
            @Nullable Long behind,
            boolean atLeast) {}

    Status withConnectors(List<Entry> entries) {
        return new Status(version, time, worker, problem, entries);
    }

    boolean anyFailed() {
        return connectors.stream().anyMatch(connector -> connector.state().equals("FAILED"));
    }

    static String json(Object value) {
        return Console.printableJson(new String(new JsonTree(value).toJson(), UTF_8));
    }
}
