// SPDX-License-Identifier: Apache-2.0
package io.couchflow.feed;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class PositionTest {
    @Test
    void readsAndWritesVersionOne() {
        Map<String, String> stored = Map.of("version", "1", "seq", "10::20", "instance", "17");
        assertThat(Position.fromOffset(stored)).isEqualTo(Position.of("10::20").with(Mark.text("instance"), "17"));
        assertThat(Position.fromOffset(stored).toOffset()).isEqualTo(stored);
    }

    @Test
    void storesTypedMarksAsTextAndCarriesUnknownOnesAlong() {
        Mark<Long> count = Mark.number("count");
        Mark<Boolean> flag = Mark.flag("flag");
        Mark<Map<String, String>> group = Mark.group("group.");
        Position unknown = Position.fromOffset(Map.of("seq", "1", "count.later", "x"));
        Position marked = unknown.with(count, 7L).with(flag, true).with(group, Map.of("a", "1", "b", ""));

        assertThat(marked.marks())
                .isEqualTo(Map.of("count.later", "x", "count", "7", "flag", "true", "group.a", "1", "group.b", ""));
        assertThat(marked.get(count)).contains(7L);
        assertThat(marked.with(group, Map.of("b", "2")).get(group)).contains(Map.of("b", "2"));
        assertThat(marked.without(count).with(flag, false).without(group)).isEqualTo(unknown);
        assertThat(List.of(count, flag, group)).noneMatch(unknown::has);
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
