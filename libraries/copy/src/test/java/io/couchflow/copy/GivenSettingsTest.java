// SPDX-License-Identifier: Apache-2.0
package io.couchflow.copy;

import static org.assertj.core.api.Assertions.assertThat;

import io.couchflow.feed.SourceType;
import java.util.Map;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class GivenSettingsTest {
    @ParameterizedTest
    @CsvSource({
        "syncgateway.channels, user:ann@example.com",
        "exclude, dc:creator.@id",
        "split.field, schema:item.@type",
        "columns, http://schema\\.org/about.@id:text"
    })
    void aChannelOrAFieldMayLookLikeALogin(String name, String value) {
        GivenSettings settings = new GivenSettings(SourceType.named("syncgateway"));
        settings.add(name, value);
        assertThat(settings.toMap(Map.of())).isEqualTo(Map.of(name, value));
    }
}
