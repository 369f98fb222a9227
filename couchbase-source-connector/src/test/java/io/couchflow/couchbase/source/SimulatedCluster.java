// SPDX-License-Identifier: Apache-2.0
package io.couchflow.couchbase.source;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.couchflow.errors.ServerException;
import io.couchflow.feed.Change;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.Collectors;

/** A bucket behind three gateways, and its clock. Time also passes, and writes commit, between a scan and its fetch. */
final class SimulatedCluster implements SequenceIndex, InstantSource {
    private static final int GATEWAYS = 3;
    private static final int BATCH = 10;
    private static final long HOLD_MILLIS = 1500;

    private record Write(long commitMillis, Entry entry) {}

    /** The sequences that a gateway has reserved and not yet used. */
    private record Reservation(long next, long end, long untilMillis) {}

    private final Random random;
    private final Map<Integer, Reservation> reservations = new HashMap<>();
    private final PriorityQueue<Write> underWay = new PriorityQueue<>(Comparator.comparingLong(Write::commitMillis));
    private final Map<String, Entry> documents = new HashMap<>();
    private final TreeMap<Long, Entry> index = new TreeMap<>();

    private long counter;
    private long nowMillis;
    private boolean failing = true;

    SimulatedCluster(Random random) {
        this.random = random;
    }

    /** Most writes commit at once. Some take seconds, a few most of an hour, and a few die with their gateway. */
    void startWrite() {
        int gateway = random.nextInt(GATEWAYS);
        Reservation held = reservations.get(gateway);
        if (held == null || held.next() == held.end() || nowMillis > held.untilMillis()) {
            held = new Reservation(counter + 1, counter + 1 + BATCH, nowMillis + HOLD_MILLIS);
            counter += BATCH;
        }
        reservations.put(gateway, new Reservation(held.next() + 1, held.end(), held.untilMillis()));
        int luck = random.nextInt(100);
        long delay = random.nextInt(luck < 80 ? 50 : luck < 95 ? 30_000 : 3_500_000);
        Entry entry =
                new Entry("d" + random.nextInt(200), held.next(), "r" + held.next(), random.nextInt(6) == 0 ? 1 : 0);
        if (luck > 1) {
            underWay.add(new Write(nowMillis + delay, entry));
        }
    }

    /** A gateway never gives a document a lower sequence than it has. */
    void pass(Duration time) {
        nowMillis += time.toMillis();
        while (!underWay.isEmpty() && underWay.peek().commitMillis() <= nowMillis) {
            Entry entry = underWay.remove().entry();
            Entry old = documents.get(entry.id());
            if (old == null || old.seq() < entry.seq()) {
                documents.put(entry.id(), entry);
                index.remove(old == null ? 0 : old.seq());
                index.put(entry.seq(), entry);
            }
        }
    }

    void stopFailing() {
        failing = false;
    }

    Map<String, String> liveRevisions() {
        return documents.values().stream()
                .filter(entry -> !entry.isDeleted())
                .collect(Collectors.toMap(Entry::id, Entry::rev));
    }

    @Override
    public Instant instant() {
        return Instant.ofEpochMilli(nowMillis);
    }

    @Override
    public List<Entry> scan(long after, long upTo, int limit) {
        takeTimeOrFail();
        return index.subMap(after, false, upTo, true).values().stream()
                .limit(limit)
                .toList();
    }

    @Override
    public List<Change> fetch(List<Entry> entries, long maxBytes) {
        takeTimeOrFail();
        return entries.stream()
                .limit(random.nextInt(5) == 0 ? 1 + random.nextInt(3) : Long.MAX_VALUE)
                .map(entry -> entry.isDeleted() ? entry : documents.get(entry.id()))
                .map(now -> now.change(now.isDeleted() ? null : ("{\"_rev\":\"" + now.rev() + "\"}").getBytes(UTF_8)))
                .toList();
    }

    private void takeTimeOrFail() {
        pass(Duration.ofMillis(random.nextInt(40)));
        if (failing && random.nextInt(30) == 0) {
            throw ServerException.retriable("timed out");
        }
    }
}
