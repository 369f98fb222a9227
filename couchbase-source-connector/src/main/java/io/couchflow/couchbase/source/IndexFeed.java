// SPDX-License-Identifier: Apache-2.0
package io.couchflow.couchbase.source;

import static java.util.Objects.requireNonNull;

import io.couchflow.feed.Change;
import io.couchflow.feed.ChangePage;
import io.couchflow.feed.Feed;
import io.couchflow.feed.Position;
import io.couchflow.feed.SourceMessages;
import io.couchflow.feed.changes.PageRequest;
import io.couchflow.feed.changes.PageSize;
import io.couchflow.json.Json;
import java.time.Duration;
import java.time.InstantSource;
import java.util.List;
import java.util.Optional;

/** One collection's changes from its sequence index: pages of the newest changes alternate with the rescans that are due. */
final class IndexFeed implements Feed {
    /**
     * The part of a scan that was fetched.
     *
     * @param last the sequence that it got to
     * @param reachedEnd whether the scan's range has no more
     */
    private record Batch(List<Change> changes, long last, boolean reachedEnd) {}

    private final String name;
    private final SequenceIndex index;
    private final Duration pollInterval;
    private final InstantSource clock;
    private final SourceMessages messages;
    private final SentSequences sent = new SentSequences();
    private final PageSize size = new PageSize();

    private QueryPosition current;
    private boolean rescanIsNext;
    private boolean warned;

    IndexFeed(
            String name,
            SequenceIndex index,
            QueryPosition start,
            Duration pollInterval,
            InstantSource clock,
            SourceMessages messages) {
        this.name = name;
        this.index = index;
        this.current = start;
        this.pollInterval = pollInterval;
        this.clock = clock;
        this.messages = messages;
    }

    @Override
    public ChangePage next(int limit, boolean wait) throws InterruptedException {
        if (wait) {
            Thread.sleep(pollInterval.toMillis());
        }
        Optional<Rescan> due = rescanIsNext ? current.due(clock.millis()) : Optional.empty();
        ChangePage page = size.read(
                limit, false, Duration.ZERO, request -> due.isPresent() ? rescan(due.get(), request) : newest(request));
        rescanIsNext = due.isEmpty();
        return page;
    }

    /** The scan begins on the last sequence, to learn whether the index still reaches that far. */
    private ChangePage newest(PageRequest request) throws InterruptedException {
        long after = current.newest();
        List<SequenceIndex.Entry> entries = index.scan(after - 1, SequenceIndex.END, request.limit() + 1);
        warnIfIndexEndsEarly(after == 0 || !entries.isEmpty());
        List<SequenceIndex.Entry> fresh = entries.stream()
                .filter(entry -> entry.seq() > after)
                .limit(request.limit())
                .toList();
        Batch batch = fetch(fresh, after, request);
        return advance(new QueryPosition(batch.last(), current.rescans()), batch.changes(), batch.reachedEnd());
    }

    private ChangePage rescan(Rescan rescan, PageRequest request) throws InterruptedException {
        Batch batch = fetch(index.scan(rescan.through(), rescan.target(), request.limit()), rescan.through(), request);
        return advance(
                current.with(rescan.at(batch.reachedEnd() ? rescan.target() : batch.last())), batch.changes(), false);
    }

    private Batch fetch(List<SequenceIndex.Entry> entries, long after, PageRequest request)
            throws InterruptedException {
        List<SequenceIndex.Entry> unsent =
                entries.stream().filter(entry -> !sent.contains(entry.seq())).toList();
        List<Change> changes = index.fetch(unsent, request.requestLimits().bytes());
        changes.forEach(change -> sent.add(Long.parseLong(requireNonNull(change.seq()))));
        if (changes.size() < unsent.size()) {
            return new Batch(changes, unsent.get(changes.size() - 1).seq(), false);
        }
        long last = entries.isEmpty() ? after : entries.get(entries.size() - 1).seq();
        return new Batch(changes, last, entries.size() < request.limit());
    }

    private ChangePage advance(QueryPosition moved, List<Change> changes, boolean atEnd) {
        Position from = current.position();
        long now = clock.millis();
        current = moved.withNextTargets(now);
        sent.forgetBelow(current.watermark());
        return new ChangePage(
                name,
                from,
                current.position(),
                changes,
                atEnd && current.due(now).isEmpty(),
                0);
    }

    /** It does not fail the task, because a purge of the newest document looks the same. */
    private void warnIfIndexEndsEarly(boolean reachesOffset) {
        if (!reachesOffset && !warned) {
            messages.warn("The index of " + Json.quote(name) + " ends below its offset, " + current.newest()
                    + ". Unless its newest document was purged, the bucket was flushed or restored, and changes are"
                    + " being missed. " + messages.reload());
        }
        warned = !reachesOffset;
    }

    /** Whether the last scan found the index to end below the position. */
    boolean endsEarly() {
        return warned;
    }
}
