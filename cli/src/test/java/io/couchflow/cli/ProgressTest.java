// SPDX-License-Identifier: Apache-2.0
package io.couchflow.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.couchflow.cli.console.Console;
import io.couchflow.feed.Change;
import io.couchflow.feed.ChangePage;
import io.couchflow.feed.Position;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class ProgressTest {
    @Test
    void drawsABarWithRateAndTimeLeft() {
        StringWriter err = new StringWriter();
        List<Change> changes = Collections.nCopies(250, new Change("a", null, null, null));
        try (Progress progress = new Progress(new Console(new PrintWriter(err), new PrintWriter(err), Map.of()))) {
            progress.add(new ChangePage("shop", Position.of("0"), Position.of("1"), changes, false, 750));
            await().atMost(Duration.ofSeconds(30))
                    .untilAsserted(
                            () -> assertThat(err.toString()).containsPattern("25% \\[=+ +] +250/1000 .* \\d+/s.*left"));
        }
    }
}
