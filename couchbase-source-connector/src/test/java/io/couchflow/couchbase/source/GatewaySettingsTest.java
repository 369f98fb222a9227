// SPDX-License-Identifier: Apache-2.0
package io.couchflow.couchbase.source;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.HashMap;
import java.util.Map;
import org.apache.kafka.common.config.AbstractConfig;
import org.junit.jupiter.api.Test;

/** The check that reads the settings alone, and connects to nothing. */
class GatewaySettingsTest {
    @Test
    void capellasAdminPortIsRefusedInFavourOfItsPublicOne() {
        assertThat(problems("https://ann:hunter2@example.apps.Cloud.couchbase.com:4985/"))
                .hasEntrySatisfying(
                        GatewaySettings.URL,
                        problem -> assertThat(problem)
                                .contains("has no feed", "4984")
                                .doesNotContain("hunter2"));
        assertThat(problems("https://example.apps.cloud.couchbase.com:4984")).isEmpty();
        assertThat(problems("http://127.0.0.1:4985")).isEmpty();
    }

    private static Map<String, String> problems(String url) {
        Map<String, String> values = Map.of(GatewaySettings.URL, url, GatewaySettings.KEYSPACES, "shop");
        Map<String, String> problems = new HashMap<>();
        new GatewaySettings(new AbstractConfig(GatewaySettings.definition(), values, false)).check(problems::put);
        return problems;
    }
}
