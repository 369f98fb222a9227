// SPDX-License-Identifier: Apache-2.0
package io.couchflow.testkit;

import java.io.UncheckedIOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;

/**
 * Keeps changing a database until it is closed: it writes, deletes and retypes documents, changes the kinds of their
 * values, brings new fields and types, and makes conflicts. It goes on through a restart of the server.
 */
public final class Churn implements AutoCloseable {
    /** The field in which {@link #movingOn} puts values that {@link Passwords} finds. */
    public static final String SECRET_FIELD = "phone";

    private static final int IDS = 400;
    private static final int BATCH = 20;
    private static final int MAX_TYPES = 8;
    private static final int MAX_FIELDS = 40;

    private final Database database;
    private final Random random;
    private final ScheduledExecutorService thread = Executors.newSingleThreadScheduledExecutor();
    private final Future<?> writing;
    private final int newIdsPerRound;
    private final int roundsPerField;
    private int round;

    /** Writes the same ids over and over. */
    public Churn(Database database, long seed) {
        this(database, seed, 0, 5, 100);
    }

    private Churn(Database database, long seed, int newIdsPerRound, int roundsPerField, long pauseMs) {
        this.roundsPerField = roundsPerField;
        this.newIdsPerRound = newIdsPerRound;
        this.database = database;
        this.random = new Random(seed);
        this.writing = thread.scheduleWithFixedDelay(this::write, 0, pauseMs, TimeUnit.MILLISECONDS);
    }

    /**
     * Leaves each id alone after a few writes, so that no later write makes up for one that a copy has lost. New fields
     * come slowly, and so all through a long run.
     */
    public static Churn movingOn(Database database, long seed) {
        return new Churn(database, seed, 5, 50, 1000);
    }

    /** Waits for the write that is under way, and makes no other until the action has returned. */
    public synchronized void whilePaused(Runnable action) {
        action.run();
    }

    private synchronized void write() {
        round++;
        List<String> ids =
                random.ints(0, IDS).distinct().limit(BATCH).mapToObj(this::id).toList();
        List<String> documents =
                ids.stream().map(id -> TestJson.write(document(id))).toList();
        Map<String, Object> rival = document(id(random.nextInt(IDS)));
        rival.put("_rev", random.nextInt(1, 2 + round / 10) + "-" + Long.toHexString(random.nextLong()));
        try {
            database.put(documents);
            database.delete(ids.subList(0, BATCH / 5).toArray(String[]::new));
            database.replicate(TestJson.write(rival));
        } catch (UncheckedIOException | IllegalStateException | IllegalArgumentException awayOrBehind) {
            // What the database holds in the end is what counts.
        }
    }

    private String id(int place) {
        return "d" + (round * newIdsPerRound + place);
    }

    private Map<String, Object> document(String id) {
        Map<String, Object> document = new HashMap<>(Map.of("_id", id, "round", round));
        if (newIdsPerRound > 0) {
            document.put(SECRET_FIELD, "secret-of-" + id);
        }
        int type = random.nextInt(Math.min(MAX_TYPES, 2 + round / 20));
        if (type > 0) {
            document.put("type", "t" + type);
        }
        for (int left = random.nextInt(4); left > 0; left--) {
            int field = random.nextInt(Math.min(MAX_FIELDS, 2 + round / roundsPerField));
            // No name is part of another, which would let Copy take one's column for the other's.
            document.put("f" + (10 + field), value(random.nextInt(8) == 0 ? random.nextInt(5) : field % 5));
        }
        return document;
    }

    private Object value(int kind) {
        return switch (kind) {
            case 0 -> "text " + random.nextInt();
            case 1 -> random.nextInt(1000) / 8.0;
            case 2 -> random.nextBoolean();
            case 3 -> List.of(random.nextInt(9), "x");
            default -> Map.of("inner", random.nextInt());
        };
    }

    /** Returns when the last write is done. */
    @Override
    public void close() {
        boolean failed = writing.isDone();
        writing.cancel(false);
        CompletableFuture.runAsync(thread::shutdown, thread).join();
        if (failed) {
            throw new IllegalStateException("The writes ended early");
        }
    }
}
