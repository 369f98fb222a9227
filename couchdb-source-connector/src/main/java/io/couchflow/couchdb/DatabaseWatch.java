// SPDX-License-Identifier: Apache-2.0
package io.couchflow.couchdb;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toSet;

import com.google.common.collect.Sets;
import io.couchflow.couchdb.connection.CouchDbConnection;
import io.couchflow.errors.ServerException;
import io.couchflow.feed.TaskAssignment;
import io.couchflow.http.HttpReply;
import io.couchflow.json.JsonTree;
import io.couchflow.settings.Durations;
import java.time.Duration;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Finds a task's databases, and tells which have changed when there are too many for a long poll each. */
final class DatabaseWatch {
    /** A node that has yet to sync lists too few databases, which a single pass would never make up for. */
    private static final int FIRST_LISTINGS = 3;
    /** Polling every database is work for the server, so it takes a tenth of the time at most. */
    private static final int REST_PER_WORK = 9;
    /** {@code _db_updates} gives hints, and may miss a new database. */
    private static final Duration LIST_INTERVAL = Duration.ofMinutes(1);

    private static final Duration MIN_PAUSE = Duration.ofMillis(100);

    private final CouchDbConnection server;
    private final TaskAssignment assignment;
    private final Set<String> listed;
    private final @Nullable Pattern regex;
    private final Duration pollInterval;
    private final int connections;
    private final Set<String> known = ConcurrentHashMap.newKeySet();
    /** The known databases that the regex found, and that have since been seen to be gone. */
    private final Set<String> dropped = new HashSet<>();

    /** The dropped databases whose feeds have yet to end. They still count against the connections. */
    private final Set<String> ending = ConcurrentHashMap.newKeySet();

    private final DatabaseUpdates updates;
    private final UpdateSeqs updateSeqs;

    private volatile @Nullable Set<String> first;
    private Duration lastPollTime = Duration.ZERO;
    private long listedNanos;

    /** Whether a poll has begun and not ended. Until one ends, nothing covers the time before {@code _db_updates}. */
    private boolean polling;

    DatabaseWatch(CouchDbConnection server, CouchDbSettings settings, TaskAssignment assignment) {
        this.server = server;
        this.updates = new DatabaseUpdates(server);
        this.updateSeqs = new UpdateSeqs(server);
        this.assignment = assignment;
        this.regex = settings.regex();
        this.listed = Set.copyOf(
                regex == null
                        ? assignment.of(settings.databases())
                        : settings.databases().stream().filter(assignment::owns).toList());
        this.pollInterval =
                Collections.max(List.of(MIN_PAUSE, Durations.parse(settings.text(CouchDbSettings.POLL_INTERVAL))));
        this.connections = settings.feed().connections();
    }

    /** Notes a state that a feed is about to reach by itself. */
    void seen(String database, DatabaseInfo info) {
        updateSeqs.note(database, info);
    }

    /** For a feed that has found its database missing. It ends if the database is no longer known. */
    boolean hasForgotten(String database) {
        ending.remove(database);
        return !known.contains(database);
    }

    boolean isListed(String database) {
        return listed.contains(database);
    }

    /** The databases that the regex matched when the task started, other tasks' included. */
    Set<String> matchedAtStart() {
        return requireNonNullElse(first, Set.of());
    }

    Set<String> awaitChanged() throws InterruptedException {
        Set<String> changed = first == null ? begin() : updates.isFollowed() && !polling ? awaitUpdates() : poll();
        dropped.removeAll(changed);
        known.addAll(changed);
        known.removeAll(dropped);
        ending.removeAll(changed);
        ending.addAll(dropped);
        updateSeqs.forget(dropped);
        // Their feeds find out that they were dropped.
        Set<String> hints = Sets.union(changed, dropped).immutableCopy();
        dropped.clear();
        return hints;
    }

    private Set<String> begin() throws InterruptedException {
        tryUpdates();
        Set<String> matched = new HashSet<>(matching());
        for (int i = 1; regex != null && i < FIRST_LISTINGS; i++) {
            server.reconnect();
            matched.addAll(matching());
        }
        first = matched;
        return own(matched);
    }

    private void tryUpdates() throws InterruptedException {
        if (regex != null || listed.size() >= connections) {
            updates.tryToFollow();
        }
    }

    private Set<String> matching() throws InterruptedException {
        Set<String> names = regex == null ? Set.of() : Set.copyOf(matching(server, regex));
        listedNanos = System.nanoTime();
        return names;
    }

    private Set<String> own(Set<String> matched) {
        return Stream.concat(listed.stream(), matched.stream().filter(assignment::owns))
                .collect(toSet());
    }

    static List<String> matching(CouchDbConnection server, Pattern regex) throws InterruptedException {
        HttpReply reply = server.get(server.url("_all_dbs"));
        if (!reply.isOk()) {
            throw ServerException.fatal(
                    CouchDbSettings.DATABASES_REGEX + " needs a user who may list the databases: " + reply.describe());
        }
        return reply.tree().elements().stream()
                .map(JsonTree::text)
                .filter(name -> matches(regex, name))
                .toList();
    }

    private static boolean matches(@Nullable Pattern regex, String name) {
        return regex != null && !name.startsWith("_") && regex.matcher(name).matches();
    }

    private Set<String> awaitUpdates() throws InterruptedException {
        Thread.sleep(MIN_PAUSE.toMillis());
        Set<String> changed = new HashSet<>();
        if (System.nanoTime() - listedNanos > LIST_INTERVAL.toNanos()) {
            changed.addAll(compareWithKnown(own(matching())));
        }
        for (JsonTree update : updates.await()) {
            String name = update.text("db_name");
            if (isListed(name)
                    || (matches(regex, name)
                            && assignment.owns(name)
                            && !update.text("type").equals("deleted"))) {
                changed.add(name);
            } else if (known.contains(name)) {
                dropped.add(name);
            }
        }
        return changed;
    }

    /** Returns the new databases, and notes the dropped ones. */
    private Set<String> compareWithKnown(Set<String> existing) {
        dropped.addAll(Sets.difference(known, existing));
        return new HashSet<>(Sets.difference(existing, known));
    }

    private Set<String> poll() throws InterruptedException {
        Thread.sleep(Math.max(pollInterval.toMillis(), lastPollTime.toMillis() * REST_PER_WORK));
        // First, so that this poll covers the time before _db_updates is followed.
        polling = true;
        tryUpdates();
        long start = System.nanoTime();
        Set<String> names = own(matching());
        Set<String> changed = compareWithKnown(names);
        if (known.size() + ending.size() >= connections) {
            changed.addAll(updateSeqs.changed(names));
        }
        lastPollTime = Duration.ofNanos(System.nanoTime() - start);
        polling = false;
        return changed;
    }
}
