// SPDX-License-Identifier: Apache-2.0
package io.couchflow.feed.connect;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.HashMap;
import java.util.Map;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TransformChainTest {
    @ParameterizedTest
    @CsvSource({
        "split.field, transforms.r.exclude, Mask it on the source",
        "split.field, transforms.r.mask, Mask it on the source",
        "transforms.r.split.field, exclude, from exclude to mask"
    })
    void tablesAreNotNamedAfterValuesThatAnotherStepHides(String split, String hide, String remedy) {
        TransformChain chain = TransformChain.of(Map.of(
                "transforms",
                "r",
                "transforms.r.type",
                "io.couchflow.smt.RouteDocument",
                "catalog.bootstrap.servers",
                "127.0.0.1:9",
                "transforms.r.catalog.bootstrap.servers",
                "127.0.0.1:9",
                split,
                "diagnosis",
                hide,
                "diagnosis"));

        assertThatThrownBy(chain::splitting).hasMessageContainingAll("diagnosis", remedy);
    }

    @ParameterizedTest
    @CsvSource({
        "transforms.r.type, io.couchflow.smt.FlattenDocument",
        "transforms.r.predicate, some",
        "transforms.s.type, org.apache.kafka.connect.transforms.RegexRouter",
        "key.converter, JsonConverter",
        "producer.override.bootstrap.servers, elsewhere:9092"
    })
    void deletesAreKeptBehindAScriptOnlyIfTheSourceCanFindTheirTables(String setting, String value) {
        Map<String, String> config = new HashMap<>(Map.of(
                "deletes", "Keep",
                "key.converter", "StringConverter",
                "transforms", "s,r",
                "transforms.s.type", "io.couchflow.script.TransformDocument",
                "transforms.r.type", "io.couchflow.smt.RouteDocument",
                "transforms.r.split.field", "type",
                "transforms.r.catalog.bootstrap.servers", "127.0.0.1:9"));
        assertThat(TransformChain.of(config).splitting().orElseThrow().readable())
                .isTrue();

        config.put(setting, value);
        assertThatThrownBy(TransformChain.of(config)::splitting)
                .hasMessageContainingAll("deletes=keep", "RouteDocument");
    }
}
