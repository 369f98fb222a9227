// SPDX-License-Identifier: Apache-2.0
package io.couchflow.feed.connect;

import static io.couchflow.metrics.Metric.CHANGES_PENDING;
import static io.couchflow.metrics.Metric.CHANGES_TOTAL;
import static io.couchflow.metrics.Metric.CONNECTED;
import static io.couchflow.metrics.Metric.DELETES_TOTAL;
import static io.couchflow.metrics.Metric.MISSING;
import static io.couchflow.metrics.Metric.POSITION;
import static io.couchflow.metrics.Metric.QUEUE_BYTES;
import static io.couchflow.metrics.Metric.RECORDS_TOTAL;
import static io.couchflow.metrics.Metric.REPLAYS_TOTAL;
import static io.couchflow.metrics.Metric.RETRIES_TOTAL;
import static io.couchflow.metrics.Metric.SECONDS_BEHIND;
import static io.couchflow.metrics.Metric.SECONDS_SINCE_CHANGE;
import static io.couchflow.metrics.Metric.SECONDS_SINCE_CONTACT;
import static org.assertj.core.api.Assertions.assertThat;

import io.couchflow.errors.ServerException;
import io.couchflow.feed.Change;
import io.couchflow.feed.ChangePage;
import io.couchflow.feed.Position;
import io.couchflow.metrics.Metric;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class DatabaseMetricsTest {
    private static final Position START = Position.of("0");
    private static final Change LIVE = new Change("a", null, new byte[10], null);

    private long seconds;
    private final DatabaseMetrics metrics = new DatabaseMetrics(START, () -> TimeUnit.SECONDS.toNanos(seconds));

    private ChangePage read(Position to, long pending, Change... changes) {
        ChangePage page = new ChangePage("db", START, to, List.of(changes), pending == 0, pending);
        metrics.read(page);
        return page;
    }

    private List<Object> values(Metric... names) {
        return Stream.of(names).map(metrics::value).toList();
    }

    @Test
    void whatIsReadAheadIsPendingUntilItIsHandedOver() {
        ChangePage page = read(Position.of("7-x").with(Position.REPLAYS, 1L), 40, LIVE, LIVE.withJson(null));
        assertThat(values(CHANGES_PENDING, QUEUE_BYTES, POSITION, CHANGES_TOTAL))
                .containsExactly(42L, page.bytes(), 0L, 0L);

        metrics.handedOver(page, 5);
        assertThat(values(CHANGES_PENDING, QUEUE_BYTES, POSITION)).containsExactly(40L, 0L, 7L);
        assertThat(values(CHANGES_TOTAL, RECORDS_TOTAL, DELETES_TOTAL, REPLAYS_TOTAL))
                .containsExactly(2L, 5L, 1L, 1L);
    }

    @Test
    void aQuietFeedIsNotBehindButOneThatTheWorkerDoesNotTakeFromIs() {
        metrics.handedOver(read(START, 0, LIVE), 1);
        seconds = 100;
        ChangePage empty = read(START, 0);
        seconds = 103;
        assertThat(values(SECONDS_BEHIND, SECONDS_SINCE_CHANGE, SECONDS_SINCE_CONTACT))
                .containsExactly(0.0, 103.0, 3.0);

        ChangePage waiting = read(START, 0, LIVE);
        metrics.handedOver(empty, 0);
        seconds = 110;
        assertThat(metrics.value(SECONDS_BEHIND)).isEqualTo(7.0);
        metrics.handedOver(waiting, 1);
        assertThat(metrics.value(SECONDS_BEHIND)).isEqualTo(0.0);
    }

    @Test
    void aFailureLastsUntilTheNextPage() {
        metrics.handedOver(read(START, 0), 0);
        metrics.failed(ServerException.Remedy.RETRY);
        seconds = 9;
        assertThat(values(CONNECTED, MISSING, RETRIES_TOTAL, SECONDS_BEHIND)).containsExactly(0, 0, 1L, 9.0);
        metrics.failed(ServerException.Remedy.SET_ASIDE);
        assertThat(values(CONNECTED, MISSING, RETRIES_TOTAL)).containsExactly(0, 1, 1L);
        read(START, 0);
        assertThat(values(CONNECTED, MISSING)).containsExactly(1, 0);
    }

    @ParameterizedTest
    @CsvSource({"42-g1A9999,42", "42,42", "10::20,20", "50:7,50", "10:50:7,50", "now,0"})
    void aPositionHasANumber(String seq, long number) {
        assertThat(Position.of(seq).number()).isEqualTo(number);
    }
}
