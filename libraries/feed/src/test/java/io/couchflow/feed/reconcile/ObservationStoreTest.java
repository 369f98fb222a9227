// SPDX-License-Identifier: Apache-2.0
package io.couchflow.feed.reconcile;

import static java.util.stream.Collectors.groupingBy;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class ObservationStoreTest {
    @Test
    void givesBackEachIdsFactsInOrderAfterSpilling() throws InterruptedException {
        Random random = new Random(7);
        List<Observation.Type> types = List.of(Observation.Type.values());
        List<Observation> observations = IntStream.range(0, 60_000)
                .mapToObj(i -> new Observation(
                        types.get(random.nextInt(types.size())),
                        "db" + random.nextInt(2),
                        "é😀\0" + random.nextInt(10_000),
                        "r".repeat(random.nextInt(i % 500 == 0 ? 70_000 : 1000)),
                        random.nextBoolean() ? null : "",
                        "t" + i,
                        i % 3 == 0 ? "source" + i : null))
                .toList();
        List<List<Observation>> read = new ArrayList<>();
        try (ObservationStore ledger = new ObservationStore()) {
            observations.forEach(ledger::add);
            ledger.forEach(document -> read.add(document.observations()));
        }
        Set<List<Observation>> expected = Set.copyOf(observations.stream()
                .collect(groupingBy(observation -> List.of(observation.database(), observation.id())))
                .values());
        assertThat(read).hasSameSizeAs(expected).doesNotHaveDuplicates().allMatch(expected::contains);
    }
}
