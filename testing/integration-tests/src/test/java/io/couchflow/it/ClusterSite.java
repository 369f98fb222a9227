// SPDX-License-Identifier: Apache-2.0
package io.couchflow.it;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static org.awaitility.Awaitility.await;

import com.google.common.util.concurrent.Futures;
import io.couchflow.it.ClusterFault.Step;
import io.couchflow.it.RunningCopy.Move;
import io.couchflow.testkit.CouchDbCluster;
import io.couchflow.testkit.Database;
import java.nio.file.Path;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.stream.Stream;
import org.awaitility.core.ConditionFactory;

/** A cluster that no other test uses, with one database and four copies that read it through the balancer. */
final class ClusterSite implements LaggingNodes, AutoCloseable {
    private static final Duration PATIENCE = Duration.ofMinutes(3);

    final CouchDbCluster cluster = CouchDbCluster.start();
    final Database database = cluster.createDatabase("shop", 4);
    final ClusterWrites writes;
    final List<RunningCopy> copies;

    private final ScheduledExecutorService writer = Executors.newSingleThreadScheduledExecutor();
    private final Map<RunningCopy, Move> stopped = new LinkedHashMap<>();
    /** The database through a node that the present fault spares, so that the writes go on. */
    private Database writable = database;

    private int probes;

    ClusterSite(Path command, Path folder, Deployment deployment, long seed) {
        writes = new ClusterWrites(seed);
        database.put(Oracle.DESIGN);
        for (int i = 0; i < 8; i++) {
            burst();
        }
        String url = "--url=" + cluster.urlWithCredentials();
        String db = "--db=" + database.name();
        copies = List.of(
                new CommandCopy("plain", command, folder, List.of(url, db), Oracle::all),
                new CommandCopy(
                        "selector", command, folder, List.of(url, db, "--query=" + Oracle.SELECTOR), Oracle::selected),
                new CommandCopy("view", command, folder, List.of(url, db, "--view=" + Oracle.VIEW), Oracle::emitted),
                new ConnectCopy(deployment, cluster, database));
        copies.forEach(copy -> stopped.put(copy, Move.STARTS_FRESH));
    }

    /** Stops the copies that are to move, and writes for as long as the fault lasts. */
    void strike(Step step, Duration freeze, Random random) {
        for (int i = 0; i < copies.size(); i++) {
            if (step.moves().get(i) != Move.FOLLOWS) {
                copies.get(i).check();
                copies.get(i).stop();
                stopped.put(copies.get(i), step.moves().get(i));
            }
        }
        writable = cluster.node((step.node() + 1) % 3).database(database.name());
        Future<?> trickle = writer.scheduleWithFixedDelay(() -> writes.trickle(writable), 0, 500, MILLISECONDS);
        step.fault().strike(this, cluster.node(step.node()), freeze, random);
        if (!trickle.cancel(false)) {
            Futures.getUnchecked(trickle);
        }
        Futures.getUnchecked(writer.submit(() -> writes.trickle(writable)));
    }

    @Override
    public CouchDbCluster cluster() {
        return cluster;
    }

    @Override
    public void burst() {
        writes.burst(writable);
    }

    void purge() {
        writes.purge(writable);
    }

    @Override
    public void startCopies() {
        stopped.forEach(RunningCopy::start);
        stopped.clear();
    }

    @Override
    public void awaitFlow() {
        String id = "probe" + ++probes;
        writable.write(List.of("{\"_id\":\"" + id + "\",\"on\":true,\"type\":\"probe\",\"n\":0}"));
        running().forEach(copy -> patiently(copy + " to get " + id).until(() -> copy.hasProbe(id)));
    }

    /** A wait that ends the test if a copy stops meanwhile. */
    ConditionFactory patiently(String event) {
        return await(event)
                .atMost(PATIENCE)
                .pollInSameThread()
                .pollDelay(Duration.ZERO)
                .pollInterval(Duration.ofMillis(500))
                .failFast(() -> running().forEach(RunningCopy::check));
    }

    private Stream<RunningCopy> running() {
        return copies.stream().filter(copy -> !stopped.containsKey(copy));
    }

    @Override
    public void close() {
        try (cluster) {
            writer.shutdownNow();
            copies.forEach(RunningCopy::stop);
        }
    }
}
