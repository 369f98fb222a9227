// SPDX-License-Identifier: Apache-2.0
package io.couchflow.couchdb;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class AnswerSizeTest {
    private final AnswerSize size = new AnswerSize();

    /** The pages of so many full answers, when each page takes this long. */
    private List<Integer> pages(int answers, Duration page) {
        return IntStream.range(0, answers)
                .mapToObj(unused -> {
                    int pages = size.ask(0);
                    size.wasFull(page.toNanos() * pages);
                    return pages;
                })
                .toList();
    }

    @Test
    void answersGrowToAFewSecondsAndShrinkWithASlowerTarget() {
        assertThat(pages(6, Duration.ofMillis(10))).containsExactly(1, 2, 4, 8, 16, 16);
        assertThat(pages(4, Duration.ofMillis(600))).containsExactly(16, 8, 8, 8);
        assertThat(pages(5, Duration.ofSeconds(6))).containsExactly(8, 4, 2, 1, 1);
    }

    @Test
    void anAnswerThatWasNotFullIsFollowedByOneOfAPage() {
        assertThat(pages(3, Duration.ZERO)).containsExactly(1, 2, 4);
        assertThat(size.ask(0)).isEqualTo(8);
        assertThat(size.ask(0)).isEqualTo(1);
    }
}
