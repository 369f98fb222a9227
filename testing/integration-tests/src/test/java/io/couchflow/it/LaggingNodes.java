// SPDX-License-Identifier: Apache-2.0
package io.couchflow.it;

import io.couchflow.testkit.CouchDbCluster;
import io.couchflow.testkit.CouchDbNode;

/** The faults that leave a node behind while copies read the cluster. Each returns with all nodes up and replicating. */
interface LaggingNodes {
    CouchDbCluster cluster();

    /** Writes new documents, and changes old ones. */
    void burst();

    /** Returns once a new write has reached every copy that runs. */
    void awaitFlow();

    /** Starts those that are stopped. */
    default void startCopies() {}

    default void holdBehind(CouchDbNode node, Runnable takeDown) {
        cluster().holdLag();
        takeDown.run();
        burst();
        node.start();
        startCopies();
        awaitFlow();
        cluster().endLag();
    }

    /** The copies have read what a node lacks, and then lose one of the two nodes that they read it from. */
    default void failOver(CouchDbNode lagging) {
        CouchDbNode lost = cluster().node((cluster().nodes().indexOf(lagging) + 2) % 3);
        cluster().holdLag();
        burst();
        lagging.kill();
        burst();
        lagging.start();
        awaitFlow();
        lost.kill();
        startCopies();
        awaitFlow();
        lost.start();
        cluster().endLag();
    }
}
