// SPDX-License-Identifier: Apache-2.0
package io.couchflow.couchdb;

import io.couchflow.testkit.Database;
import java.util.HashSet;
import java.util.Random;
import java.util.Set;

/** Creates, rewrites and deletes a few documents over and over. Each has {@code n}, and {@code on} true or false. */
final class RandomWrites {
    private RandomWrites() {}

    static void make(Database database, Random random, int count) {
        Set<String> live = new HashSet<>();
        for (int i = 0; i < count; i++) {
            String id = "r" + random.nextInt(30);
            if (random.nextInt(4) == 0 && live.remove(id)) {
                database.delete(id);
            } else {
                database.put(Mirror.doc(id, "'n':" + i + ",'on':" + random.nextBoolean()));
                live.add(id);
            }
        }
    }
}
