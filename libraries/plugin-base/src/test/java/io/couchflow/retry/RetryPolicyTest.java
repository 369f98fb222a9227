// SPDX-License-Identifier: Apache-2.0
package io.couchflow.retry;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.couchflow.errors.ServerException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class RetryPolicyTest {
    private static final Duration DAY = Duration.ofDays(1);

    private final ServerException down = ServerException.retriable("Down.");
    private final List<String> warnings = new ArrayList<>();
    private final RetryPolicy retry = new RetryPolicy(DAY, warnings::add);

    @Test
    void doublesItsDelayUpToTheMaximumAndStartsOverAfterASuccess() {
        for (long ceiling : new long[] {100, 200, 400, 800, 1600, 3200, 6400, 10_000, 10_000}) {
            assertThat(retry.delayAfter(down)).isBetween(ceiling / 2, ceiling);
        }
        retry.succeeded();
        assertThat(retry.delayAfter(down)).isBetween(50L, 100L);
    }

    @Test
    void warnsLessAndLessOften() {
        IntStream.range(0, 130).forEach(i -> retry.delayAfter(down));
        assertThat(warnings)
                .isEqualTo(IntStream.of(1, 2, 4, 8, 16, 32, 64, 96, 128)
                        .mapToObj(n -> "Down. Trying again (failure " + n + ").")
                        .toList());
    }

    @Test
    void isSilentInItsQuietPeriodAndBeforeItsFirstSuccess() {
        retry.withQuietPeriod(DAY).delayAfter(down);
        RetryPolicy starting = new RetryPolicy(DAY, Duration.ZERO, warnings::add);
        starting.delayAfter(down);
        assertThat(warnings).isEmpty();
        starting.succeeded();
        assertThatThrownBy(() -> starting.delayAfter(down)).isSameAs(down);
    }

    @Test
    void repeatsOnlyWhatIsRetriableAndOnlySoOften() {
        for (RuntimeException failure : List.of(down, ServerException.fatal("No."), new IllegalStateException())) {
            List<Object> attempts = new ArrayList<>();
            RetryPolicy twice =
                    new RetryPolicy(DAY, warnings::add).withDelaysMs(0, 0).withMaxRetries(2);
            assertThatThrownBy(() -> twice.call(() -> {
                        attempts.add(failure);
                        throw failure;
                    }))
                    .isSameAs(failure);
            assertThat(attempts).hasSize(failure.equals(down) ? 3 : 1);
        }
    }

    @Test
    void keepsAnInterruptThatEndsItsWait() {
        assertThatThrownBy(() -> retry.get(() -> {
                    Thread.currentThread().interrupt();
                    throw down;
                }))
                .isSameAs(down);
        assertThat(Thread.interrupted()).isTrue();
    }
}
