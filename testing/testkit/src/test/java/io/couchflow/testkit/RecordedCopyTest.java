// SPDX-License-Identifier: Apache-2.0
package io.couchflow.testkit;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** The comparison that the sinks' tests rely on finds each kind of wrong row. */
class RecordedCopyTest {
    private static final Map<String, JsonNode> DOCUMENTS = Map.of(
            "a",
            TestJson.parse("{\"_id\":\"a\",\"type\":\"x\",\"zip\":\"007\",\"n\":9007199254740993,\"o\":{\"k\":1}}"));

    private static List<String> differencesWith(String column, Object value) {
        Map<String, Object> row = new HashMap<>(
                Map.of("id", "a", "type", "x", "zip", "007", "n", 9007199254740993L, "_extra", "{\"o\":{\"k\":1}}"));
        row.put(column, value);
        RecordedCopy copy = new RecordedCopy();
        copy.add("t", row);
        return copy.differences(DOCUMENTS, "type");
    }

    @Test
    void onlyAnExactRowPasses() {
        assertThat(differencesWith("absent", null)).isEmpty();
        assertThat(differencesWith("zip", 7)).contains("a: no column has zip = \"007\"");
        assertThat(differencesWith("n", 9007199254740992.0)).contains("a: no column has n = 9007199254740993");
        assertThat(differencesWith("stale", "old")).containsExactly("a: stale holds old");
        assertThat(differencesWith("rev", "1-x")).containsExactly("a: the revision is 1-x");
        assertThat(differencesWith("_extra", "{\"o\":{\"k\":1,\"l\":2}}")).hasSize(1);
        assertThat(differencesWith("id", "A")).containsExactly("t has a surplus row A", "no row for a");
    }
}
