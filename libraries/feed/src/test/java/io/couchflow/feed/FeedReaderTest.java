// SPDX-License-Identifier: Apache-2.0
package io.couchflow.feed;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import com.google.common.util.concurrent.Uninterruptibles;
import io.couchflow.errors.ServerException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

class FeedReaderTest {
    private static final Duration WAIT = Duration.ofSeconds(30);

    private final List<String> warnings = new CopyOnWriteArrayList<>();

    private static ChangePage page(int number, int bytes) {
        List<Change> changes = List.of(new Change("a", null, new byte[bytes], null));
        return new ChangePage("db", Position.of("" + (number - 1)), Position.of("" + number), changes, false, 0);
    }

    private FeedReader read(Feed feed, Duration retryTimeout) {
        CountDownLatch never = new CountDownLatch(1);
        AtomicBoolean listed = new AtomicBoolean();
        Source source = new Source() {
            @Override
            public Set<String> awaitChanged() throws InterruptedException {
                if (listed.getAndSet(true)) {
                    never.await();
                }
                return Set.of("db");
            }

            @Override
            public Listing listing(String database) {
                throw new UnsupportedOperationException();
            }

            @Override
            public boolean hasForgotten(String database) {
                return false;
            }

            @Override
            public Position now(String database) {
                throw new UnsupportedOperationException();
            }

            @Override
            public Lag lag(String database, Position stored) {
                return Lag.exactly(0);
            }

            @Override
            public Feed feed(String database, Position stored) {
                return feed;
            }

            @Override
            public void close() {}
        };
        return new FeedReader(
                source,
                databases -> Map.of(),
                new ReaderSettings(2, () -> 10, retryTimeout),
                warnings::add,
                new ReaderListener() {});
    }

    @Test
    void readsAheadUntilTheQueueIsFullOfBytes() throws InterruptedException {
        AtomicInteger pages = new AtomicInteger();
        try (FeedReader reader =
                read((limit, wait) -> page(pages.incrementAndGet(), 5 << 20), ReaderSettings.FOR_EVER)) {
            await().during(Duration.ofMillis(200)).until(() -> pages.get() == 4);
            assertThat(reader.poll(WAIT).to().seq()).isEqualTo("1");
            await().during(Duration.ofMillis(200)).until(() -> pages.get() == 5);
        }
    }

    @Test
    void closeWaitsForARequestThatAnInterruptDoesNotEnd() throws InterruptedException {
        CountDownLatch entered = new CountDownLatch(1);
        CountDownLatch answered = new CountDownLatch(1);
        Feed feed = (limit, wait) -> {
            entered.countDown();
            Uninterruptibles.awaitUninterruptibly(answered);
            return page(1, 1);
        };
        Thread closing = new Thread(read(feed, ReaderSettings.FOR_EVER)::close);
        entered.await();
        closing.start();
        await().until(() -> closing.getState() == Thread.State.TIMED_WAITING);
        answered.countDown();
        closing.join();
    }

    @Test
    void retriesWhatMayPassAndHandsOutEarlierPagesBeforeAFailure() throws InterruptedException {
        AtomicInteger calls = new AtomicInteger();
        Feed feed = (limit, wait) -> switch (calls.incrementAndGet()) {
            case 1, 2 -> throw ServerException.retriable("Down.");
            case 3 -> page(1, 1);
            default -> throw ServerException.fatal("Refused.");
        };
        try (FeedReader reader = read(feed, ReaderSettings.FOR_EVER)) {
            await().until(() -> calls.get() == 4);
            assertThat(reader.poll(WAIT).to().seq()).isEqualTo("1");
            assertThatThrownBy(() -> reader.poll(WAIT)).hasMessage("Refused.");
            assertThat(warnings).containsExactly("Down. Trying again (failure 1).", "Down. Trying again (failure 2).");
        }
    }

    @Test
    void givesUpWhenItsPatienceEnds() {
        Feed down = (limit, wait) -> {
            throw ServerException.retriable("Down.");
        };
        try (FeedReader reader = read(down, Duration.ofMillis(200))) {
            assertThatThrownBy(() -> reader.poll(WAIT)).hasMessage("Down.");
        }
    }
}
