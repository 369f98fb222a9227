// SPDX-License-Identifier: Apache-2.0
package io.couchflow.feed.connect;

import io.couchflow.errors.ServerException;
import io.couchflow.feed.Change;
import io.couchflow.feed.ChangePage;
import io.couchflow.feed.Lag;
import io.couchflow.feed.Position;
import io.couchflow.feed.Reconciliation;
import io.couchflow.metrics.Metric;
import java.util.ArrayDeque;
import java.util.Queue;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/** How one database's feed is doing. */
public final class DatabaseMetrics {
    private final LongSupplier nanos;
    /** The size of each page that is read and not yet handed over. */
    private final Queue<Long> queued = new ArrayDeque<>();

    private Position position;
    /** The number of the position at which the feed ended, if the last page reached it. */
    private long end;

    private long pendingAtServer;
    private long pendingInQueue;
    private long queueBytes;
    private boolean connected;
    private boolean missing;
    private boolean drained;
    private long drainedNanos;
    private long changeNanos;
    private long contactNanos;
    private long changes;
    private long records;
    private long deletes;
    private long retries;
    private long replays;

    public DatabaseMetrics(Position start, LongSupplier nanos) {
        this.position = start;
        this.nanos = nanos;
        drainedNanos = changeNanos = contactNanos = nanos.getAsLong();
    }

    public synchronized void read(ChangePage page) {
        long bytes = page.bytes();
        queued.add(bytes);
        queueBytes += bytes;
        pendingInQueue += page.changes().size();
        pendingAtServer = page.pending();
        end = page.caughtUp() ? page.to().number() : 0;
        connected = true;
        missing = false;
        contactNanos = nanos.getAsLong();
        replays += page.isReplay() ? 1 : 0;
        if (!page.caughtUp() || !page.changes().isEmpty()) {
            fallBehind();
        }
    }

    public synchronized void failed(ServerException.Remedy remedy) {
        connected = false;
        missing = remedy == ServerException.Remedy.SET_ASIDE;
        retries += remedy == ServerException.Remedy.RETRY ? 1 : 0;
        fallBehind();
    }

    public synchronized void handedOver(ChangePage page, int made) {
        long now = nanos.getAsLong();
        position = page.to();
        queueBytes -= queued.remove();
        pendingInQueue -= page.changes().size();
        changes += page.changes().size();
        records += made;
        for (Change change : page.changes()) {
            deletes += change.json() == null ? 1 : 0;
        }
        if (!page.changes().isEmpty()) {
            changeNanos = now;
        }
        if (page.caughtUp()) {
            drained = connected && queued.isEmpty();
            drainedNanos = now;
        }
    }

    /** The pages that were read ahead are lost, so their changes are the server's to send again. */
    public synchronized void discardQueue() {
        pendingAtServer += pendingInQueue;
        pendingInQueue = queueBytes = 0;
        queued.clear();
    }

    /** Counted from what was handed over. Null unless the last request has succeeded. */
    public synchronized @Nullable Lag lag() {
        long pending = pendingAtServer + pendingInQueue;
        // A server need not say how much is to come.
        return !connected ? null : drained || pending > 0 ? Lag.upTo(pending, end) : new Lag(1, true, 0, 0);
    }

    public synchronized Position position() {
        return position;
    }

    public synchronized Object value(Metric metric) {
        return switch (metric) {
            case SEQ -> position.seq();
            case POSITION -> position.number();
            case CHANGES_PENDING -> pendingAtServer + pendingInQueue;
            case SECONDS_BEHIND -> drained ? 0.0 : secondsSince(drainedNanos);
            case SECONDS_SINCE_CHANGE -> secondsSince(changeNanos);
            case SECONDS_SINCE_CONTACT -> secondsSince(contactNanos);
            case CONNECTED -> connected ? 1 : 0;
            case MISSING -> missing ? 1 : 0;
            case IN_DOUBT -> position.has(Reconciliation.DOUBT) ? 1 : 0;
            case CHANGES_TOTAL -> changes;
            case RECORDS_TOTAL -> records;
            case DELETES_TOTAL -> deletes;
            case RETRIES_TOTAL -> retries;
            case REPLAYS_TOTAL -> replays;
            case QUEUE_BYTES -> queueBytes;
            default -> throw new IllegalArgumentException(metric.name());
        };
    }

    private void fallBehind() {
        if (drained) {
            drained = false;
            drainedNanos = nanos.getAsLong();
        }
    }

    private double secondsSince(long then) {
        return (nanos.getAsLong() - then) / 1e9;
    }
}
