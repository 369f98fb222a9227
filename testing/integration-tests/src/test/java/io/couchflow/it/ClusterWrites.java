// SPDX-License-Identifier: Apache-2.0
package io.couchflow.it;

import io.couchflow.testkit.Database;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;

/** Random writes, deletes, type changes and conflicts. Most documents match {@link Oracle#SELECTOR}. */
final class ClusterWrites {
    /** A conflict whose winner does not match. Its deletion brings back the loser, which does, at a lower generation. */
    record Conflict(String loser, String winner, String deletion) {}

    private static final int RECENT_IDS = 16;

    private final Random random;
    private int ids;
    private int conflicts;

    ClusterWrites(long seed) {
        random = new Random(seed);
    }

    /** Each id is left alone after a few of these, so that no later write makes up for one that a copy has lost. */
    synchronized void trickle(Database database) {
        ids += 2;
        change(
                database,
                random.ints(Math.max(0, ids - RECENT_IDS), ids).distinct().limit(5));
    }

    /** New documents, and changes to old ones, of which a replica that misses this keeps an earlier state. */
    synchronized void burst(Database database) {
        ids += 30;
        change(database, IntStream.range(ids - 30, ids));
        change(database, random.ints(0, ids).distinct().limit(Math.min(ids, 100)));
    }

    /** Old documents, of which a few are then written anew. */
    synchronized void purge(Database database) {
        int[] numbers = random.ints(0, ids - RECENT_IDS).distinct().limit(20).toArray();
        database.purge(IntStream.of(numbers).mapToObj(number -> "d" + number).toArray(String[]::new));
        change(database, IntStream.of(numbers).limit(5));
    }

    synchronized Conflict conflict() {
        String id = "c" + conflicts++;
        String history = "\"_revisions\":{\"start\":%d,\"ids\":[%s\"f\",\"e\",\"d\"]},";
        return new Conflict(
                document(id, "\"_rev\":\"1-a\",", true),
                document(id, history.formatted(3, ""), false),
                "{\"_id\":\"" + id + "\"," + history.formatted(4, "\"g\",") + "\"_deleted\":true}");
    }

    private void change(Database database, IntStream numbers) {
        List<String> chosen = numbers.mapToObj(number -> "d" + number).toList();
        List<String> documents = chosen.stream().map(id -> document(id, "")).toList();
        String revision = "\"_rev\":\"" + random.nextInt(1, 5) + "-r" + random.nextInt(1_000_000) + "\",";
        String rival = document(chosen.get(random.nextInt(chosen.size())), revision);
        try {
            database.put(documents);
            database.delete(chosen.subList(0, chosen.size() / 5).toArray(String[]::new));
            database.replicate(rival);
        } catch (IllegalStateException | IllegalArgumentException | UncheckedIOException refused) {
            // Replicas that disagree refuse some writes, and a frozen one can break an answer off. What the database
            // holds in the end is what counts.
        }
    }

    private String document(String id, String revision) {
        return document(id, revision, random.nextInt(10) < 6);
    }

    private String document(String id, String revision, boolean on) {
        return "{\"_id\":\"%s\",%s\"on\":%b,\"type\":\"t%d\",\"n\":%d}"
                .formatted(id, revision, on, random.nextInt(3), random.nextInt(1_000_000));
    }
}
