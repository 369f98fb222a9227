// SPDX-License-Identifier: Apache-2.0
package io.couchflow.cli.status;

import static java.util.stream.Collectors.toSet;

import com.google.common.util.concurrent.Futures;
import io.couchflow.cli.connect.ConnectClient;
import io.couchflow.cli.connect.Connector;
import io.couchflow.errors.CouchflowException;
import io.couchflow.feed.health.ConnectorSample;
import io.couchflow.feed.health.Health;
import io.couchflow.feed.health.Monitor;
import io.couchflow.feed.health.Problem;
import io.couchflow.feed.health.Status;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

/** Polls every connector of a cluster. */
final class StatusCollector {
    private static final int AT_ONCE = 32;

    final Monitor monitor;
    private final ConnectClient worker;
    private final LagCollector lags;
    private final Duration commitInterval;
    private final Map<String, ConnectorProbe> probes = new HashMap<>();

    StatusCollector(ConnectClient worker, Map<String, String> kafka, Duration commitInterval) {
        this.worker = worker;
        this.lags = new LagCollector(worker, kafka);
        this.commitInterval = commitInterval;
        this.monitor = new Monitor(worker.toString(), commitInterval);
    }

    /** Throws a {@link CouchflowException} if the worker does not list its connectors. */
    Status poll() throws InterruptedException {
        List<Connector> all = worker.connectors();
        long time = System.currentTimeMillis();
        probes.keySet().retainAll(all.stream().map(Connector::name).collect(toSet()));
        List<Callable<ConnectorSample>> jobs = new ArrayList<>();
        for (Connector connector : all) {
            ConnectorProbe probe =
                    probes.computeIfAbsent(connector.name(), name -> new ConnectorProbe(worker, lags, commitInterval));
            jobs.add(() -> probe.poll(time, connector, all));
        }
        // A source that does not answer holds up only its own thread.
        ExecutorService threads = Executors.newFixedThreadPool(AT_ONCE);
        try {
            return monitor.update(
                    time,
                    threads.invokeAll(jobs).stream().map(Futures::getUnchecked).toList());
        } finally {
            threads.shutdownNow();
        }
    }

    /** For a watch, which outlives a worker's restart. */
    Status pollOrExplain() throws InterruptedException {
        try {
            return poll();
        } catch (CouchflowException e) {
            return monitor.update(
                    System.currentTimeMillis(),
                    new Problem(
                            Health.UNREACHABLE,
                            String.valueOf(e.getMessage()),
                            "Start that worker, or give --connect another one."));
        }
    }
}
