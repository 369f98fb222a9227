// SPDX-License-Identifier: Apache-2.0
package io.couchflow.tables.routing;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.couchflow.tables.TableSettings;
import java.util.Map;
import org.apache.kafka.common.config.AbstractConfig;
import org.apache.kafka.common.config.ConfigDef;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SplitTest {
    private static Split split(Map<String, String> settings) {
        return TableSettings.split(new AbstractConfig(TableSettings.defineRouting(new ConfigDef()), settings, false));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            type | {"a":{"type":"no"},"type":"user"} | user
            type | {"type":7} | 7
            type | {"type":true} | true
            type | {"type":null} |
            type | {"type":""} |
            type | {"type":{"type":"x"}} |
            type | {"type":["x"]} |
            type | {} |
            meta.kind | {"meta":{"kind":"k"}} | k
            meta.kind | {"meta":1,"kind":"k"} |
            meta\\.kind | {"meta.kind":"k"} | k
            """)
    void splitsByAField(String field, String json, String value) {
        assertThat(split(Map.of("split.field", field)).valueOf("a", json.getBytes(UTF_8)))
                .isEqualTo(value);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            ^([^:]+): | user:1 | user
            ^([^:]+): | loose |
            ^[a-z]+ | order42 | order
            ^(x)?: | :1 |
            """)
    void splitsByIdPatternWithoutABody(String pattern, String id, String value) {
        assertThat(split(Map.of("split.id.pattern", pattern)).valueOf(id, null)).isEqualTo(value);
    }

    @Test
    void refusesTwoSplitsOrABadPattern() {
        assertThatThrownBy(() -> split(Map.of("split.field", "type", "split.id.pattern", "x")))
                .hasMessageContaining("not both");
        assertThatThrownBy(() -> split(Map.of("split.id.pattern", "(")))
                .hasMessageContaining("split.id.pattern is not a regular");
    }
}
