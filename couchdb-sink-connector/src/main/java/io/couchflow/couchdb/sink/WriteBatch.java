// SPDX-License-Identifier: Apache-2.0
package io.couchflow.couchdb.sink;

import com.google.common.collect.Lists;
import io.couchflow.errors.ServerException;
import io.couchflow.retry.RetryPolicy;
import io.couchflow.sink.WriteRetries;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import org.apache.kafka.connect.errors.ConnectException;

/** Sees some writes to one database through. Each is acknowledged or refused, or the task is stopped. */
final class WriteBatch {
    /** An ordinary write takes up to so many rounds. Beyond that it is competing with another writer, and backs off. */
    private static final int IMMEDIATE_ROUNDS = 5;

    private final String name;
    private final List<WriteProgress> writes;
    private final TargetDatabases databases;
    private final int maxBytes;

    WriteBatch(List<WriteProgress> writes, TargetDatabases databases, int maxBytes) {
        this.name = writes.get(0).write.target.database();
        this.writes = writes;
        this.databases = databases;
        this.maxBytes = maxBytes;
    }

    void run(WriteRetries retries) throws InterruptedException {
        RetryPolicy policy = retries.newPolicy();
        Deque<List<WriteProgress>> parts = new ArrayDeque<>(List.of(writes));
        while (!parts.isEmpty()) {
            List<WriteProgress> part = new ArrayList<>(parts.pop());
            try {
                complete(part);
                policy.succeeded();
            } catch (TargetDatabase.RequestRefused e) {
                if (part.size() == 1) {
                    part.get(0).refuse(e.getMessage());
                } else {
                    pushHalves(part, parts);
                }
            } catch (ServerException e) {
                if (!e.isRetriable()) {
                    throw new ConnectException(
                            "Could not write " + part.get(0).write.target + ": " + e.getMessage(), e);
                }
                databases.forget(name);
                Thread.sleep(retries.delayAfter(e, policy, part.get(0).write.target));
                // A request may also be too large for a timeout or a rate limit, or hold a document that crashes it.
                if (policy.failures() > 1 && !e.isUnreachable()) {
                    pushHalves(part, parts);
                } else {
                    parts.push(part);
                }
            }
        }
    }

    /** Removes each write from the list once it is over. */
    private void complete(List<WriteProgress> part) throws InterruptedException {
        for (int rounds = 0; ; rounds++) {
            part.removeIf(WriteProgress::isOver);
            if (part.isEmpty()) {
                return;
            }
            if (rounds == IMMEDIATE_ROUNDS) {
                throw ServerException.retriable(
                        "It keeps conflicting with another writer, or with a replica that lags.");
            }
            boolean create = part.stream()
                    .anyMatch(progress -> progress.write.settings.createsDatabase() && !progress.write.deletes);
            Optional<TargetDatabase> database = databases.find(name, create);
            if (database.isPresent()) {
                new WriteRound(database.get(), part, writes.size(), maxBytes).run();
            } else {
                part.forEach(this::settleWithoutDatabase);
            }
        }
    }

    /** Where each user has a database, one that is missing must not stop the records of all others. */
    private void settleWithoutDatabase(WriteProgress progress) {
        CouchDbTopicSettings settings = progress.write.settings;
        if (!settings.recordsChooseDatabase() && !settings.createsDatabase()) {
            throw ServerException.fatal(TargetDatabases.missing(name));
        }
        if (progress.write.deletes) {
            progress.acknowledgeUnchanged();
        } else {
            progress.refuse(TargetDatabases.missing(name));
        }
    }

    private static void pushHalves(List<WriteProgress> part, Deque<List<WriteProgress>> parts) {
        Lists.reverse(Lists.partition(part, (part.size() + 1) / 2)).forEach(parts::push);
    }
}
