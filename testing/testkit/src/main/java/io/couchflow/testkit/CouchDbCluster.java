// SPDX-License-Identifier: Apache-2.0
package io.couchflow.testkit;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.base.Suppliers;
import java.util.List;
import java.util.Map;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;

/**
 * Three CouchDB nodes on loopback, each with a copy of every shard. As a client, it goes through a balancer that hands
 * each request to the next node. Create databases while all nodes are up.
 */
public final class CouchDbCluster extends CouchDbClient implements AutoCloseable {
    private static final Supplier<CouchDbCluster> SHARED = Suppliers.memoize(CouchDbCluster::start);

    private final ErlangNetwork network;
    private final List<CouchDbNode> nodes;
    private final Balancer balancer;

    private CouchDbCluster(ErlangNetwork network, List<CouchDbNode> nodes, Balancer balancer, String password) {
        super(balancer.url().replace("://", "://admin:" + password + "@"));
        this.network = network;
        this.nodes = nodes;
        this.balancer = balancer;
    }

    public static CouchDbCluster start() {
        ErlangNetwork network = ServerFolder.open("epmd", ErlangNetwork::new);
        String id = UniqueNames.unique("cluster");
        String password = UniqueNames.unique("couchsecret");
        List<CouchDbNode> nodes = CouchDbNode.NAMES.stream()
                .map(name ->
                        ServerFolder.open("couchdb", sandbox -> new CouchDbNode(sandbox, network, name, id, password)))
                .toList();
        nodes.forEach(CouchDbNode::launch);
        nodes.forEach(CouchDbNode::join);
        Balancer balancer = new Balancer(nodes.stream().map(CouchDbNode::port).toList());
        CouchDbCluster cluster = new CouchDbCluster(network, nodes, balancer, password);
        cluster.createDatabase("_users", 1);
        return cluster;
    }

    /** One cluster for the whole JVM. Do not close it, and leave it as you found it. */
    public static CouchDbCluster shared() {
        return SHARED.get();
    }

    /** Node 0, 1 or 2. */
    public CouchDbNode node(int index) {
        return nodes.get(index);
    }

    public List<CouchDbNode> nodes() {
        return nodes;
    }

    /**
     * Turns internal replication off, so that a node stays without the writes that it missed or was not delivered. New
     * writes still reach every live node, and a quorum read repairs the documents that it touches. No node may be frozen.
     */
    public void holdLag() {
        nodes.forEach(node -> node.replicateInternally(false));
    }

    /** Turns internal replication on again. It does not wait: see {@link #awaitConvergence}. */
    public void endLag() {
        nodes.forEach(node -> node.replicateInternally(true));
    }

    /** Makes the others drop a frozen node now, which fails the requests that wait for it, as a long freeze would. */
    public void giveUpOn(CouchDbNode frozen) {
        nodes.stream()
                .filter(node -> node != frozen)
                .forEach(node -> network.evaluate(node.name(), "erlang:disconnect_node('" + frozen.name() + "')"));
    }

    /** Runs something while only one node's replicas are read, with the other nodes in maintenance mode. */
    public void answeringAlone(int index, Runnable action) {
        List<CouchDbNode> others =
                nodes.stream().filter(node -> node != node(index)).toList();
        others.forEach(node -> node.configure("couchdb", "maintenance_mode", "true"));
        try {
            action.run();
        } finally {
            others.forEach(node -> node.configure("couchdb", "maintenance_mode", "false"));
        }
    }

    /** Waits until all three nodes hold the same leaf revisions of every document. Writes must have paused. */
    public void awaitConvergence(Database database) {
        await("the replicas of " + database.name() + " to agree", () -> {
            try {
                return nodes.stream()
                                .map(node -> node.replica(database).leaves())
                                .distinct()
                                .count()
                        == 1;
            } catch (IllegalStateException noShardYet) {
                return false;
            }
        });
    }

    /** Splits one of {@link Replica#ranges} in two, on one node after the other, and returns when all use the halves. */
    public void split(Database database, String range) {
        for (CouchDbNode node : nodes) {
            Map<String, String> split =
                    Map.of("type", "split", "db", database.name(), "range", range, "node", node.name());
            String job = "/_reshard/jobs/"
                    + node.request("POST", "/_reshard/jobs", split)
                            .path(0)
                            .path("id")
                            .asText();
            await("the split of " + range + " on " + node.name(), () -> {
                JsonNode status = node.request("GET", job, null);
                if (status.path("job_state").asText().equals("failed")) {
                    throw new IllegalStateException("The split failed: " + status);
                }
                // A reader can keep the old file open for minutes after the new shards have taken over.
                return status.path("history").findValuesAsText("detail").contains("wait_source_close");
            });
        }
    }

    @Override
    public void close() {
        balancer.close();
        nodes.forEach(node -> node.sandbox().close());
        network.close();
    }

    private void await(String event, BooleanSupplier happened) {
        node(0).sandbox().await(event, happened::getAsBoolean, Boolean::booleanValue);
    }
}
