// SPDX-License-Identifier: Apache-2.0
package io.couchflow.feed.changes;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.couchflow.errors.ServerException;
import io.couchflow.http.RequestLimits;
import java.time.Duration;
import org.junit.jupiter.api.Test;

class PageSizeTest {
    private final PageSize size = new PageSize();

    private PageRequest nextRequest() throws InterruptedException {
        return size.read(10_000, false, Duration.ofHours(1), request -> request, page -> 100);
    }

    private void failUnder(Duration timeout) {
        PageSize.Reading<String> failing = request -> {
            throw ServerException.retriable("It failed.");
        };
        assertThatThrownBy(() -> size.read(10_000, false, timeout, failing, page -> 100))
                .hasMessage("It failed.");
    }

    @Test
    void afterTimeoutsItAsksForOneChangeAndWaitsLongerUntilTheServerIsQuickAgain() throws InterruptedException {
        failUnder(Duration.ZERO);
        failUnder(Duration.ZERO);
        assertThat(nextRequest())
                .isEqualTo(new PageRequest(1, 1, false, new RequestLimits(Duration.ofHours(4), 64 << 20)));
        assertThat(nextRequest())
                .isEqualTo(new PageRequest(4, 4, false, new RequestLimits(Duration.ofHours(2), 16 << 20)));
        assertThat(nextRequest())
                .isEqualTo(new PageRequest(16, 16, false, new RequestLimits(Duration.ofHours(1), 16 << 20)));
    }

    @Test
    void aRefusalThatComesAtOnceLeavesThePageAsItIs() throws InterruptedException {
        failUnder(Duration.ofHours(1));
        assertThat(nextRequest().limit()).isEqualTo(1000);
    }
}
