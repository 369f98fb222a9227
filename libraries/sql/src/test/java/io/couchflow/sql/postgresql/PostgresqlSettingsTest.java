// SPDX-License-Identifier: Apache-2.0
package io.couchflow.sql.postgresql;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Map;
import org.junit.jupiter.api.Test;

class PostgresqlSettingsTest {
    @Test
    void optionsThatAreNoSettingsGoToTheProxy() {
        assertThat(new PostgresqlSettings(Map.of("options", "-c a=b\\ c endpoint=ep-1 --d= -ce=f")).forStartUp())
                .isEqualTo("endpoint=ep-1");
    }
}
