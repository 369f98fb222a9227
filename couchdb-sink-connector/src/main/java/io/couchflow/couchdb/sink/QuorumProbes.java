// SPDX-License-Identifier: Apache-2.0
package io.couchflow.couchdb.sink;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.zip.CRC32;

/**
 * No read tells how many replicas answered, so a lagging one alone looks like the whole cluster. A write does tell. A
 * probe deletes a local document that never existed, which stores nothing and appears in no feed.
 */
final class QuorumProbes {
    private final int shards;
    private final boolean partitioned;

    QuorumProbes(int shards, boolean partitioned) {
        this.shards = shards;
        this.partitioned = partitioned;
    }

    /** One for each shard of the documents, since in a large cluster those lie on different nodes. */
    List<byte[]> covering(List<String> ids) {
        Set<Long> uncovered = new HashSet<>();
        ids.forEach(id -> uncovered.add(shardOf(id)));
        List<byte[]> probes = new ArrayList<>();
        for (int number = 0; !uncovered.isEmpty(); number++) {
            String id = "_local/couchflow-quorum-" + number;
            if (uncovered.remove(shardOf(id))) {
                probes.add(("{\"_id\":\"" + id + "\",\"_deleted\":true}").getBytes(UTF_8));
            }
        }
        return probes;
    }

    /** CouchDB divides the CRC-32 of ids, or of their partitions, into equal ranges. */
    private long shardOf(String id) {
        int colon = partitioned && !id.startsWith("_") ? id.indexOf(':') : -1;
        CRC32 hash = new CRC32();
        hash.update((colon < 0 ? id : id.substring(0, colon)).getBytes(UTF_8));
        return (hash.getValue() * shards) >>> 32;
    }
}
