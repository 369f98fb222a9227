// SPDX-License-Identifier: Apache-2.0
package io.couchflow.couchdb.sink;

import com.google.common.collect.Lists;
import io.couchflow.errors.ServerException;
import io.couchflow.sink.BadRecordException;
import io.couchflow.sink.SinkWrite;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * Reads some documents, and writes the revisions that they lack. A write that is not over afterwards needs another
 * round: it met a conflict, or too few replicas took it.
 */
final class WriteRound {
    private final TargetDatabase database;
    private final List<WriteProgress> writes;
    private final int batchSize;
    private final int maxBytes;

    /** @param batchSize how many writes their batch began with */
    WriteRound(TargetDatabase database, List<WriteProgress> writes, int batchSize, int maxBytes) {
        this.batchSize = batchSize;
        this.database = database;
        this.writes = writes;
        this.maxBytes = maxBytes;
    }

    void run() throws InterruptedException {
        List<String> ids =
                writes.stream().filter(this::needsRead).map(WriteProgress::id).toList();
        Map<String, Leaves> stored = ids.isEmpty() ? Map.of() : read(ids);
        List<WriteProgress> unchanged = new ArrayList<>();
        Map<WriteProgress, Edit> edits = new LinkedHashMap<>();
        for (WriteProgress progress : writes) {
            try {
                Leaves leaves = stored.getOrDefault(progress.id(), Leaves.NONE);
                Edit edit = Edit.of(progress.write, leaves, database);
                if (needsRepair(progress, leaves, edit) && !progress.isOver()) {
                    database.repair(progress.id());
                    progress.conflicted = false;
                }
                if (edit.revisions().isEmpty()) {
                    unchanged.add(progress);
                } else {
                    edits.put(progress, edit);
                }
            } catch (BadRecordException e) {
                progress.refuse(e.getMessage());
            }
        }
        if (!unchanged.isEmpty()) {
            // No write will confirm what was read of these.
            database.requireQuorum(Lists.transform(unchanged, WriteProgress::id));
            unchanged.forEach(WriteProgress::acknowledgeUnchanged);
        }
        sendInRequests(edits);
    }

    /**
     * A single copy answers a write without {@code _rev} with a conflict if the document exists, so new documents need
     * no read. On a cluster, a replica that lacks the document would take that write as a conflicting branch.
     */
    private boolean needsRead(WriteProgress progress) {
        return database.isReplicated()
                || !database.expectsNewDocuments
                || progress.sent
                || progress.write.deletes
                || progress.write.attachments.hasStubs();
    }

    private Map<String, Leaves> read(List<String> ids) throws InterruptedException {
        database.requireQuorum(ids);
        Map<String, Leaves> stored = database.leaves(ids);
        // A read of just a few conflicts or deletes says little about the rest of a batch.
        if (ids.size() * 2 > batchSize) {
            long existing = stored.values().stream()
                    .filter(leaves -> !leaves.live().isEmpty())
                    .count();
            database.expectsNewDocuments = existing * 2 <= batchSize;
        }
        return stored;
    }

    private static boolean needsRepair(WriteProgress progress, Leaves leaves, Edit edit) {
        if (edit.revisions().isEmpty()) {
            // What it sent may have reached just one replica.
            return progress.sent;
        }
        // A deleted document is recreated without a _rev, on top of whatever tombstone each replica has.
        return progress.conflicted || (leaves.live().isEmpty() && leaves.hasTombstone());
    }

    /** A batch of records can outgrow a request, by what is merged in and by histories. */
    private void sendInRequests(Map<WriteProgress, Edit> edits) throws InterruptedException {
        Map<WriteProgress, Edit> request = new LinkedHashMap<>();
        long bytes = 0;
        for (Map.Entry<WriteProgress, Edit> entry : edits.entrySet()) {
            if (bytes + entry.getValue().bytes() > maxBytes) {
                send(request);
                request.clear();
                bytes = 0;
            }
            request.put(entry.getKey(), entry.getValue());
            bytes += entry.getValue().bytes();
        }
        send(request);
    }

    private void send(Map<WriteProgress, Edit> edits) throws InterruptedException {
        // After the read, so that whatever a partition's next owner writes from here on makes this write a conflict.
        edits.keySet().removeIf(WriteProgress::isOver);
        while (edits.keySet().stream().anyMatch(progress -> progress.write.isHeld())) {
            Thread.sleep(SinkWrite.HOLD_MS);
            edits.keySet().removeIf(WriteProgress::isOver);
        }
        if (edits.isEmpty()) {
            return;
        }
        List<byte[]> revisions = edits.values().stream()
                .flatMap(edit -> edit.revisions().stream())
                .toList();
        edits.keySet().forEach(progress -> progress.sent = true);
        Iterator<TargetDatabase.Result> results = database.write(revisions).iterator();
        ServerException trouble = null;
        for (Map.Entry<WriteProgress, Edit> entry : edits.entrySet()) {
            WriteProgress progress = entry.getKey();
            boolean deniedBefore = progress.denied;
            boolean complete = entry.getValue().completes();
            for (int i = 0; i < entry.getValue().revisions().size(); i++) {
                TargetDatabase.Result result = results.next();
                complete &= result.error().isEmpty() && !result.lacksQuorum();
                if (result.error().isEmpty()) {
                    continue;
                }
                if (result.error().equals("conflict")) {
                    progress.conflicted = true;
                } else if (result.refuses(progress.id()) && deniedBefore) {
                    progress.refuse(result.describe());
                } else if (result.refuses(progress.id())) {
                    progress.denied = true;
                    database.distrustSession();
                } else {
                    trouble = ServerException.retriable(progress.write.target + ": " + result.describe());
                }
            }
            if (complete) {
                progress.acknowledge();
            }
        }
        if (trouble != null) {
            throw trouble;
        }
    }
}
