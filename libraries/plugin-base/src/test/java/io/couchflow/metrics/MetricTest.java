// SPDX-License-Identifier: Apache-2.0
package io.couchflow.metrics;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class MetricTest {
    @Test
    void theDocsListEveryMetricAsItIsDefined() throws IOException {
        String table = Stream.of(Metric.values())
                .map(metric -> "| `%s` | `%s` | %s |\n"
                        .formatted(
                                metric.groups.stream().map(MetricGroup::type).collect(joining("`, `")),
                                metric.attribute(),
                                metric.description))
                .collect(joining("", "| Type | Metric | Meaning |\n|---|---|---|\n", "\n"));

        assertThat(Files.readString(Path.of("../../docs/monitoring.md"))).contains(table);
    }
}
