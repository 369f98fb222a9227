// SPDX-License-Identifier: Apache-2.0
package io.couchflow.copy;

import static org.assertj.core.api.Assertions.assertThat;

import io.couchflow.errors.ServerException;
import io.couchflow.errors.TargetException;
import io.couchflow.feed.Change;
import io.couchflow.feed.ChangePage;
import io.couchflow.feed.Position;
import io.couchflow.feed.health.ConnectorSample;
import io.couchflow.feed.health.Health;
import io.couchflow.feed.health.Problem;
import java.time.Duration;
import java.util.Collections;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class CopyMetricsTest {
    private Duration now = Duration.ZERO;
    private final CopyMetrics metrics = new CopyMetrics(3, () -> now.toNanos());

    @BeforeEach
    void follow() {
        metrics.following("a", null);
        metrics.following("b", null);
        metrics.watched(null);
    }

    @Test
    void whatWasNotHeardLatelyHasNoLag() {
        assertThat(first().lag()).isNull();
        copy(page("a", 0));
        now = Duration.ofSeconds(40);
        assertThat(first().lag().count()).isZero();

        now = Duration.ofSeconds(50);
        assertThat(first().problem().cause()).contains("waits for its target");
        metrics.polling();
        assertThat(first().lag()).isNull();
        assertThat(first().problem().health()).isEqualTo(Health.UNREACHABLE);

        // With as many databases as connections, an idle one is not asked that often.
        metrics.following("c", null);
        assertThat(first().lag().count()).isZero();

        metrics.watched(ServerException.retriable("Connection refused."));
        assertThat(first().lag()).isNull();
    }

    @Test
    void aTargetsOutageNeitherMeasuresAnIdleDatabaseNorBlamesItsServer() {
        copy(page("a", 0));
        metrics.read(page("b", 2));
        metrics.targetFailed(new TargetException(TargetException.Reason.OUTAGE, "It is down."));
        assertThat(first().lag()).isNull();

        now = Duration.ofSeconds(50);
        assertThat(first().problem().health()).isLessThan(Health.STALLED);
    }

    @Test
    void anIdleDatabaseDoesNotEndTheOutageThatAnothersChangesWaitFor() {
        metrics.read(page("a", 2));
        metrics.targetFailed(new TargetException(TargetException.Reason.OUTAGE, "It is locked."));
        now = Duration.ofSeconds(7);
        copy(page("b", 0));
        assertThat(metrics.problems()).map(Problem::cause).containsExactly("It is locked.");
        assertThat(metrics.secondsSincePoll()).isEqualTo(7);
        assertThat(first().lag().count()).isEqualTo(2);

        copy(page("a", 2));
        assertThat(metrics.problems()).isEmpty();
        assertThat(metrics.secondsSincePoll()).isZero();
        assertThat(first().lag().count()).isZero();
    }

    private ConnectorSample.Part first() {
        return metrics.parts().get(0);
    }

    private void copy(ChangePage page) {
        metrics.read(page);
        metrics.wrote(page, null);
        metrics.polling();
    }

    private static ChangePage page(String database, int changes) {
        return new ChangePage(
                database,
                Position.of("0"),
                Position.of(String.valueOf(changes)),
                Collections.nCopies(changes, new Change("x", null, null, null)),
                true,
                0);
    }
}
