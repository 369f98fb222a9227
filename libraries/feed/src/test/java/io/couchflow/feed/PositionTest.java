// SPDX-License-Identifier: Apache-2.0
package io.couchflow.feed;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.Map;
import org.junit.jupiter.api.Test;

class PositionTest {
    @Test
    void readsAndWritesVersionOne() {
        Map<String, String> stored = Map.of("version", "1", "seq", "10::20", "instance", "17");
        assertThat(Position.fromOffset(stored)).isEqualTo(Position.of("10::20").with("instance", "17"));
        assertThat(Position.fromOffset(stored).toOffset()).isEqualTo(stored);
    }

    @Test
    void takesABareSeqFromAUser() {
        assertThat(Position.fromOffset(Map.of("seq", 0L))).isEqualTo(Position.of("0"));
    }

    @Test
    void refusesWhatItCannotRead() {
        assertThatThrownBy(() -> Position.fromOffset(Map.of("version", "2", "seq", "0")))
                .hasMessageContaining("newer release");
        assertThatThrownBy(() -> Position.fromOffset(Map.of("since", "0"))).hasMessageContaining("needs a \"seq\"");
    }
}
