// SPDX-License-Identifier: Apache-2.0
package io.couchflow.it;

import io.couchflow.testkit.CouchDbNode;
import io.couchflow.testkit.Fault;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Collectors;

/** The faults of {@link CrashIT}. */
enum Mishap {
    WORKER_KILLED(2),
    SOURCE_REBALANCED(3),
    SINK_REBALANCED(2),
    BROKER_KILLED(1),
    NODE_KILLED(2),
    NODE_HELD_BEHIND(2),
    FEED_CUT(7),
    SQL_CONNECTIONS_CUT(4),
    PURGES(3),
    WORKER_FROZEN(1),
    RELOAD(1);

    /** A fault that takes long to get over is rarer. */
    private final int weight;

    Mishap(int weight) {
        this.weight = weight;
    }

    /** Each kind once, and then a random choice. */
    static List<Mishap> plan(int count, Random random) {
        List<Mishap> plan = Arrays.stream(values()).collect(Collectors.toList());
        // The reload stays last, since a purge after it would wait for half a minute.
        Collections.shuffle(plan.subList(0, plan.indexOf(RELOAD)), random);
        List<Mishap> weighted = Arrays.stream(values())
                .flatMap(kind -> Collections.nCopies(kind.weight, kind).stream())
                .toList();
        while (plan.size() < count) {
            plan.add(weighted.get(random.nextInt(weighted.size())));
        }
        return plan.subList(0, count);
    }

    /** Returns once the fault has happened and every server is up, but before the pipeline has recovered. */
    void strike(CrashSite site, Random random) {
        CouchDbNode node = site.cluster().node(random.nextInt(3));
        switch (this) {
            case WORKER_KILLED -> site.workerOfSourceTask(random.nextInt(2)).restart();
            case SOURCE_REBALANCED -> site.rescale(CrashSite.SOURCE);
            case SINK_REBALANCED -> site.rescale(CrashSite.SINK);
            case BROKER_KILLED -> site.kafka.restart();
            case WORKER_FROZEN -> new FrozenWorker(site).strike(random.nextInt(2));
            case NODE_KILLED -> {
                node.kill();
                site.burst();
                node.start();
            }
            case NODE_HELD_BEHIND -> site.holdBehind(node, node::kill);
            case PURGES -> site.purge();
            case RELOAD -> site.reload();
            case FEED_CUT -> cutFeed(site, random.nextInt(2000));
            case SQL_CONNECTIONS_CUT -> site.patiently("a connection to cut").until(site.toPostgres::cut);
        }
    }

    private static void cutFeed(CrashSite site, int bytes) {
        AtomicBoolean struck = new AtomicBoolean();
        site.toCouch.inject(request -> request.contains("/_changes") && !struck.getAndSet(true), Fault.cut(bytes));
        site.patiently("a request to cut").untilTrue(struck);
    }
}
