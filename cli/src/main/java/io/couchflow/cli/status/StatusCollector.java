// SPDX-License-Identifier: Apache-2.0
package io.couchflow.cli.status;

import static java.util.Objects.requireNonNullElse;

import com.google.common.collect.Lists;
import com.google.common.collect.Sets;
import com.google.common.util.concurrent.Futures;
import io.couchflow.cli.connect.ConnectClient;
import io.couchflow.cli.connect.Connector;
import io.couchflow.cli.connect.Secrets;
import io.couchflow.errors.CouchflowException;
import io.couchflow.feed.Lag;
import io.couchflow.feed.Position;
import io.couchflow.feed.connect.InitialOffsets;
import io.couchflow.feed.lag.LagResponse;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import org.jspecify.annotations.Nullable;

/** Takes one look at every connector of a cluster. */
final class StatusCollector {
    private static final int AT_ONCE = 8;

    private final ConnectClient worker;
    private final LagCollector lags;

    StatusCollector(ConnectClient worker, Map<String, String> kafka) {
        this.worker = worker;
        this.lags = new LagCollector(worker, kafka);
    }

    /** Throws a {@link CouchflowException} if the worker does not list its connectors. */
    Status look() throws InterruptedException {
        List<Connector> all = worker.connectors();
        long time = System.currentTimeMillis();
        // A source that does not answer holds up only its own thread.
        ExecutorService threads = Executors.newFixedThreadPool(AT_ONCE);
        try {
            List<Callable<Status.Entry>> jobs = Lists.transform(all, connector -> () -> entry(connector, all));
            List<Status.Entry> entries =
                    threads.invokeAll(jobs).stream().map(Futures::getUnchecked).toList();
            return new Status(Status.VERSION, time, worker.toString(), null, entries);
        } finally {
            threads.shutdownNow();
        }
    }

    /** For a watch, which outlives a worker's restart. */
    Status lookOrExplain() throws InterruptedException {
        try {
            return look();
        } catch (CouchflowException e) {
            return new Status(Status.VERSION, System.currentTimeMillis(), worker.toString(), e.getMessage(), List.of());
        }
    }

    private Status.Entry entry(Connector connector, List<Connector> all) {
        Secrets secrets = new Secrets(connector.config());
        Map<String, String> committed = new HashMap<>();
        LagResponse answer;
        try {
            worker.offsets(connector.name()).forEach(offset -> addTo(committed, connector, offset, secrets));
            answer = lags.of(connector, committed, all);
        } catch (CouchflowException e) {
            answer = LagResponse.unknown(String.valueOf(e.getMessage()));
        }
        Map<String, Lag> measured = answer.lags();
        boolean whole = answer.problem().isEmpty();
        Lag total = measured.values().stream().reduce(Lag.NONE, Lag::plus);
        boolean known = whole || !measured.isEmpty();
        return new Status.Entry(
                connector.name(),
                connector.type(),
                connector.failure().isPresent()
                        ? "FAILED"
                        : connector.connector().state(),
                connector.tasks().stream()
                        .map(task -> new Status.Task(task.state(), task.worker()))
                        .toList(),
                connector
                        .parts()
                        .filter(Connector.Part::isFailed)
                        .map(part -> secrets.hide(part.cause()))
                        .distinct()
                        .toList(),
                known ? Long.valueOf(total.count()) : null,
                known && (total.atLeast() || !whole),
                null,
                whole ? null : secrets.hide(answer.problem()),
                Sets.union(committed.keySet(), measured.keySet()).stream()
                        .sorted()
                        .map(name -> offset(connector, name, committed.get(name), measured.get(name)))
                        .toList());
    }

    private static void addTo(
            Map<String, String> committed, Connector connector, ConnectClient.Offset stored, Secrets secrets) {
        Map<String, String> partition = stored.partition();
        Map<String, String> offset = stored.offset();
        if (offset.isEmpty() || InitialOffsets.MATCHING.equals(partition.get("database"))) {
            return;
        }
        if (connector.type().equals("sink")) {
            committed.put(
                    partition.get("kafka_topic") + "-" + partition.get("kafka_partition"),
                    offset.getOrDefault("kafka_offset", "0"));
        } else if (Connector.isOurSource(connector.config()) && partition.containsKey("database")) {
            committed.put(partition.get("database"), offset.getOrDefault("seq", "0"));
        } else {
            committed.put(secrets.hide(partition.toString()), secrets.hide(offset.toString()));
        }
    }

    private static Status.Offset offset(
            Connector connector, String name, @Nullable String committed, @Nullable Lag lag) {
        boolean counts = connector.type().equals("sink") || Connector.isOurSource(connector.config());
        return new Status.Offset(
                name,
                committed,
                counts
                        ? Long.valueOf(
                                Position.of(requireNonNullElse(committed, "0")).number())
                        : null,
                lag == null ? null : lag.count(),
                lag != null && lag.atLeast());
    }
}
