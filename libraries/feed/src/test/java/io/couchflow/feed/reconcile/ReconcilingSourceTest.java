// SPDX-License-Identifier: Apache-2.0
package io.couchflow.feed.reconcile;

import static java.util.stream.Collectors.toSet;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.Maps;
import com.google.common.collect.Multiset;
import io.couchflow.feed.Change;
import io.couchflow.feed.ChangePage;
import io.couchflow.feed.Feed;
import io.couchflow.feed.FeedReader;
import io.couchflow.feed.Lag;
import io.couchflow.feed.Listing;
import io.couchflow.feed.Position;
import io.couchflow.feed.ReaderSettings;
import io.couchflow.feed.Reconciliation;
import io.couchflow.feed.Source;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Semaphore;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class ReconcilingSourceTest {
    private static final Duration WAIT = Duration.ofSeconds(30);
    private static final Position END = Position.of("1");
    private static final Set<String> DATABASES =
            IntStream.range(0, 10).mapToObj(n -> "db" + n).collect(toSet());

    @Test
    void databasesThatWaitForAPassAreNotPolledUntilItBegins() throws InterruptedException {
        CountDownLatch copyAnswers = new CountDownLatch(1);
        ReconcilingSource source =
                new ReconcilingSource(new EmptyDatabases(), (database, rows) -> copyAnswers.await(), WAIT, line -> {});
        Multiset<String> pages = HashMultiset.create();
        try (FeedReader reader = new FeedReader(
                source,
                names -> Maps.toMap(names, name -> Reconciliation.DIFFERENCES.reload(END)),
                new ReaderSettings(4, () -> 10, WAIT),
                line -> {})) {
            while (pages.entrySet().stream()
                            .filter(read -> read.getCount() >= 4)
                            .count()
                    < 2) {
                ChangePage page = reader.poll(WAIT);
                source.written(page);
                pages.add(page.database());
            }
            assertThat(DATABASES).filteredOn(name -> pages.count(name) == 1).hasSize(8);

            copyAnswers.countDown();
            for (Set<String> behind = new HashSet<>(DATABASES); !behind.isEmpty(); ) {
                ChangePage page = reader.poll(WAIT);
                source.written(page);
                if (page.caughtUp()) {
                    assertThat(page.to()).isEqualTo(END);
                    behind.remove(page.database());
                }
            }
        }
    }

    private static final class EmptyDatabases implements Source {
        private final Semaphore listings = new Semaphore(1);

        @Override
        public Set<String> awaitChanged() throws InterruptedException {
            listings.acquire();
            return DATABASES;
        }

        @Override
        public Feed feed(String database, Position stored) {
            return (limit, wait) -> new ChangePage(database, END, END, List.of(), true, 0);
        }

        @Override
        public Listing listing(String database) {
            return new Listing() {
                @Override
                public Feed read(boolean bodies) {
                    return feed(database, null);
                }

                @Override
                public Optional<Fetcher> fetcher(Position stored) {
                    return Optional.of(listed -> feed(database, null));
                }

                @Override
                public boolean selectsByBody() {
                    return false;
                }

                @Override
                public boolean keepsTombstones() {
                    return true;
                }

                @Override
                public List<Change> gone(List<String> ids) {
                    return List.of();
                }

                @Override
                public boolean canResume(Position stored) {
                    return true;
                }
            };
        }

        @Override
        public boolean hasForgotten(String database) {
            return false;
        }

        @Override
        public Lag lag(String database, Position stored) {
            return Lag.exactly(0);
        }

        @Override
        public Position now(String database) {
            return END;
        }

        @Override
        public void close() {}
    }
}
