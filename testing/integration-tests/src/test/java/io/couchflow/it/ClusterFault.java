// SPDX-License-Identifier: Apache-2.0
package io.couchflow.it;

import static io.couchflow.it.RunningCopy.Move.FOLLOWS;
import static io.couchflow.it.RunningCopy.Move.IS_RELOADED;
import static io.couchflow.it.RunningCopy.Move.IS_REPAIRED;
import static io.couchflow.it.RunningCopy.Move.RESUMES;
import static io.couchflow.it.RunningCopy.Move.STARTS_FRESH;

import com.google.common.collect.ImmutableList;
import io.couchflow.it.ClusterWrites.Conflict;
import io.couchflow.it.RunningCopy.Move;
import io.couchflow.testkit.CouchDbNode;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;

/** The faults of {@link ClusterIT}. */
enum ClusterFault {
    NODE_KILLED(2, RESUMES, IS_REPAIRED, STARTS_FRESH, FOLLOWS),
    NODE_FROZEN(1, FOLLOWS, FOLLOWS, FOLLOWS, FOLLOWS),
    NODE_WIPED(2, FOLLOWS, RESUMES, IS_REPAIRED, RESUMES),
    NODE_HELD_BEHIND(3, IS_REPAIRED, STARTS_FRESH, RESUMES, STARTS_FRESH),
    FAILOVER_TO_LAGGING_NODE(2, FOLLOWS, FOLLOWS, FOLLOWS, FOLLOWS),
    ONE_REPLICA_AHEAD(2, FOLLOWS, FOLLOWS, FOLLOWS, FOLLOWS),
    SHARD_SPLIT(1, STARTS_FRESH, FOLLOWS, FOLLOWS, FOLLOWS),
    PURGES(2, IS_RELOADED, RESUMES, RESUMES, RESUMES),
    /** Only in a long run, since a copy rests for half a minute before it looks again. */
    PURGES_BEHIND(2);

    /** The moves are those of the plain copy, the selector's, the view's and the connector. */
    record Step(ClusterFault fault, int node, List<Move> moves) {}

    private final int weight;
    /** Together these give each of the command's copies each move, where it is most likely to go wrong. */
    private final ImmutableList<Move> firstMoves;

    ClusterFault(int weight, Move... firstMoves) {
        this.weight = weight;
        this.firstMoves = ImmutableList.copyOf(firstMoves);
    }

    static int usualCount() {
        return (int)
                Stream.of(values()).filter(kind -> !kind.firstMoves.isEmpty()).count();
    }

    /** Each usual kind once, and then a random choice of faults and moves. */
    static List<Step> plan(int count, Random random) {
        List<Step> plan = new ArrayList<>();
        List<ClusterFault> weighted = new ArrayList<>();
        for (ClusterFault kind : values()) {
            if (!kind.firstMoves.isEmpty()) {
                plan.add(new Step(kind, random.nextInt(3), kind.firstMoves));
            }
            weighted.addAll(Collections.nCopies(kind.weight, kind));
        }
        Collections.shuffle(plan, random);
        while (plan.size() < count) {
            List<Move> moves = random.ints(4, 0, Move.values().length)
                    .mapToObj(List.of(Move.values())::get)
                    .toList();
            plan.add(new Step(weighted.get(random.nextInt(weighted.size())), random.nextInt(3), moves));
        }
        return plan.subList(0, count);
    }

    /** Returns once every node is up and replicating again, but before they agree. */
    void strike(ClusterSite site, CouchDbNode node, Duration freeze, Random random) {
        switch (this) {
            case NODE_KILLED -> {
                node.kill();
                site.burst();
                site.startCopies();
                site.awaitFlow();
                node.start();
            }
            case NODE_FROZEN -> freeze(site, node, freeze);
            // Each step begins with replicas that agree, so the others hold all that the wiped node had.
            case NODE_WIPED -> site.holdBehind(node, node::wipe);
            case NODE_HELD_BEHIND -> site.holdBehind(node, node::kill);
            case FAILOVER_TO_LAGGING_NODE -> site.failOver(node);
            case ONE_REPLICA_AHEAD -> deliverUnevenly(site, random);
            case PURGES -> {
                site.purge();
                site.startCopies();
            }
            case PURGES_BEHIND ->
                site.holdBehind(node, () -> {
                    node.kill();
                    site.purge();
                });
            case SHARD_SPLIT -> {
                site.burst();
                site.startCopies();
                List<String> ranges = node.replica(site.database).ranges();
                site.cluster.split(site.database, ranges.get(random.nextInt(ranges.size())));
            }
        }
    }

    private static void freeze(ClusterSite site, CouchDbNode node, Duration freeze) {
        node.freeze();
        site.burst();
        site.startCopies();
        site.patiently("the freeze to end").during(freeze).until(() -> true);
        // After a short freeze they have not done so by themselves.
        site.cluster.giveUpOn(node);
        node.thaw();
    }

    /** One replica alone learns that a conflict's winner is deleted: half before the copies start, and half after. */
    private static void deliverUnevenly(ClusterSite site, Random random) {
        site.cluster.holdLag();
        List<Conflict> conflicts =
                Stream.generate(site.writes::conflict).limit(24).toList();
        conflicts.forEach(conflict -> site.database.replicate(conflict.loser() + "," + conflict.winner()));
        for (List<Conflict> half : List.of(conflicts.subList(0, 12), conflicts.subList(12, 24))) {
            half.forEach(conflict ->
                    site.cluster.node(random.nextInt(3)).replica(site.database).deliver(conflict.deletion()));
            site.startCopies();
            site.awaitFlow();
        }
        site.cluster.endLag();
    }
}
