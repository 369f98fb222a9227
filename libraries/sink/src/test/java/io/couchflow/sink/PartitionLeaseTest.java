// SPDX-License-Identifier: Apache-2.0
package io.couchflow.sink;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PartitionLeaseTest {
    private long nowMs = 1_000_000;
    private final PartitionLease lease = new PartitionLease(() -> nowMs);

    @Test
    void aTaskThatIsCalledSteadilyNeverWaits() {
        lease.begin();
        for (int i = 0; i < 100; i++) {
            nowMs += 2999;
            assertThat(lease.isValid()).isTrue();
            lease.renew();
        }
    }

    @ParameterizedTest
    @CsvSource({"3000, 3", "7000, 7", "3600000, 10", "-60000, 10"})
    void afterALapseWritesWaitForAsLongAgainUpToTenSeconds(long lapseMs, int seconds) {
        lease.begin();
        nowMs += lapseMs;
        assertThat(lease.isValid()).as("before the task's own thread has woken").isFalse();
        lease.renew();
        assertThat(secondsUntilValid()).isEqualTo(seconds);
    }

    @Test
    void neitherASecondLapseNorANewAssignmentShortensTheWait() {
        lease.begin();
        nowMs += 60_000;
        lease.renew();
        nowMs += 4000;
        lease.begin();
        assertThat(secondsUntilValid()).isEqualTo(10);
    }

    private int secondsUntilValid() {
        int seconds = 0;
        for (; !lease.isValid() && seconds < 100; seconds++) {
            nowMs += 1000;
            lease.renew();
        }
        return seconds;
    }
}
