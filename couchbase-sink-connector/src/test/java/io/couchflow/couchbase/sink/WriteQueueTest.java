// SPDX-License-Identifier: Apache-2.0
package io.couchflow.couchbase.sink;

import static io.couchflow.couchbase.sink.Records.read;
import static io.couchflow.couchbase.sink.Records.settings;
import static io.couchflow.testkit.SinkTaskDriver.ORDERS;
import static io.couchflow.testkit.SinkTaskDriver.at;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Iterables;
import io.couchflow.sink.BadRecordException;
import io.couchflow.sink.SinkWrite;
import io.couchflow.sink.WriteQueue;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.Test;

/** The queue against a writer whose replies the test gives, in any order. */
class WriteQueueTest {
    private static final TopicPartition OTHER = new TopicPartition("orders", 1);

    private final Map<CouchbaseWrite, CompletableFuture<Boolean>> inFlight = new LinkedHashMap<>();
    private final List<CouchbaseWrite> sent = new ArrayList<>();

    @Test
    void queuedUpsertsOfOneDocumentCollapseToTheLast() {
        WriteQueue<CouchbaseWrite> queue = queue();
        List<CouchbaseWrite> writes = List.of(write(0, "a"), write(1, "a"), write(2, "a"), write(3, "b"));
        queue.add(writes.subList(0, 1));
        queue.add(writes.subList(1, 4));
        acknowledge(writes.get(0));

        assertThat(sent).containsExactly(writes.get(0), writes.get(3), writes.get(2));
        assertThat(queue.firstPendingOffsets()).containsEntry(ORDERS, 1L);
    }

    @Test
    void aWriteThatKeepsTheExpiryWaitsForTheOneThatSetsIt() {
        CouchbaseWrite sets = write(0, "a");
        CouchbaseWrite keeps = read(at(ORDERS, 1, "a", "{}"), "ttl=keep");
        CouchbaseWrite last = read(at(ORDERS, 2, "a", "{}"), "ttl=keep");
        queue().add(List.of(sets, keeps, last));
        acknowledge(sets);

        assertThat(sent).containsExactly(sets, last);
    }

    @Test
    void theSameIdInAnotherCollectionIsAnotherDocument() {
        queue().add(List.of(write(0, "a"), read(at(ORDERS, 1, "a", "{}"), "couchbase.collection=other")));
        assertThat(inFlight).hasSize(2);
    }

    @Test
    void aReleasedPartitionIsForgottenAndTheOthersGoOn() {
        WriteQueue<CouchbaseWrite> queue = queue("max.in.flight=1");
        CouchbaseWrite first = write(0, "a");
        CouchbaseWrite other = read(at(OTHER, 9, "c", "{}"));
        queue.add(List.of(first, write(1, "b"), other));
        queue.add(List.of(write(2, "a")));

        queue.abandon(write -> CouchbaseWrite.partitionOf(write.record).equals(ORDERS), Duration.ZERO);
        assertThat(queue.firstPendingOffsets()).isEqualTo(Map.of(OTHER, 9L));
        inFlight.remove(first).cancel(false);
        acknowledge(other);

        assertThat(sent).containsExactly(first, other);
        assertThat(queue.isIdle()).isTrue();
        queue.throwIfFailed();
    }

    @Test
    void allThatARecordHoldsCountsAgainstTheBuffer() {
        byte[] large = new byte[100_000];
        for (CouchbaseWrite write : List.of(
                read(at(ORDERS, 0, "a", null, "trace", large)),
                read(at(ORDERS, 0, Map.of("id", "a", "more", List.of(large)), "{}"), "document.id=${key.id}"),
                read(
                        at(ORDERS, 0, null, Map.of("key", "a", "data", Map.of("data", 1), "more", large)),
                        "record.format=envelope"))) {
            WriteQueue<CouchbaseWrite> queue = queue("buffer.bytes=100000");
            queue.add(List.of(write));
            assertThat(queue.awaitRoom(Duration.ZERO)).isFalse();
        }
    }

    @Test
    void writesThatFailAtOnceDoNotOverflowTheStack() {
        WriteQueue<CouchbaseWrite> queue =
                new WriteQueue<>(write -> CompletableFuture.failedFuture(new BadRecordException("no")), 1024, 1);
        CouchbaseRecordReader reader = new CouchbaseRecordReader(settings());
        queue.add(IntStream.range(0, 20_000)
                .mapToObj(i -> reader.read(at(ORDERS, i, "k" + i, "{}")))
                .toList());

        List<WriteQueue.Rejection> rejections = new ArrayList<>();
        queue.reportRejections(rejections::add);
        assertThat(rejections).hasSize(20_000);
    }

    /** Every fifth record is refused. Each document must end as its last good record, and no offset may pass a gap. */
    @Property(seed = "11", tries = 200)
    void anyOrderOfRepliesGivesTheResultOfWritingOneByOne(@ForAll long seed, @ForAll CouchbaseSinkSettings.Mode mode) {
        Random random = new Random(seed);
        inFlight.clear();
        WriteQueue<CouchbaseWrite> queue = queue("max.in.flight=3", "buffer.bytes=1");
        CouchbaseRecordReader reader = new CouchbaseRecordReader(settings("write.mode=" + mode));
        List<CouchbaseWrite> added = new ArrayList<>();
        Map<String, Long> stored = new HashMap<>();
        Set<SinkWrite> reported = new HashSet<>();
        while (added.size() < 60 || !queue.isIdle()) {
            int step = random.nextInt(5);
            if (step < 2 && added.size() < 60) {
                added.add(reader.read(at(ORDERS, added.size(), "k" + random.nextInt(6), "{}")));
                queue.add(added.subList(added.size() - 1, added.size()));
            } else if (step == 4) {
                queue.reportRejections(rejection -> reported.add(rejection.write()));
            } else if (!inFlight.isEmpty()) {
                reply(Iterables.get(inFlight.keySet(), random.nextInt(inFlight.size())), stored);
            }
            assertThat(inFlight.keySet().stream().map(write -> write.target))
                    .doesNotHaveDuplicates()
                    .hasSizeLessThanOrEqualTo(3);
            long committed = queue.firstPendingOffsets().getOrDefault(ORDERS, (long) added.size());
            assertThat(added.subList(0, (int) committed))
                    .allMatch(write ->
                            reported.contains(write) || stored.getOrDefault(write.target.id(), -1L) >= offset(write));
        }
        Map<String, Long> expected = new HashMap<>();
        added.stream()
                .filter(write -> !isRefused(write))
                .forEach(write -> expected.put(write.target.id(), offset(write)));
        assertThat(stored).isEqualTo(expected);
        assertThat(queue.awaitRoom(Duration.ZERO))
                .as("all memory is given back")
                .isTrue();
        if (mode != CouchbaseSinkSettings.Mode.UPSERT) {
            assertThat(reported).hasSize(12);
        }
    }

    private void reply(CouchbaseWrite write, Map<String, Long> stored) {
        if (isRefused(write)) {
            inFlight.remove(write).completeExceptionally(new BadRecordException("refused"));
        } else {
            stored.put(write.target.id(), offset(write));
            acknowledge(write);
        }
    }

    private WriteQueue<CouchbaseWrite> queue(String... settings) {
        return new WriteQueue<>(
                write -> {
                    sent.add(write);
                    return inFlight.computeIfAbsent(write, same -> new CompletableFuture<>());
                },
                settings(settings).maxInFlight(),
                settings(settings).bufferBytes());
    }

    private void acknowledge(CouchbaseWrite write) {
        inFlight.remove(write).complete(true);
    }

    private static boolean isRefused(CouchbaseWrite write) {
        return offset(write) % 5 == 4;
    }

    private static long offset(CouchbaseWrite write) {
        return write.record.kafkaOffset();
    }

    private static CouchbaseWrite write(long offset, String id) {
        return read(at(ORDERS, offset, id, "{}"));
    }
}
