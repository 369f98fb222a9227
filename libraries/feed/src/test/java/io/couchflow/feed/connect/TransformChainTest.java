// SPDX-License-Identifier: Apache-2.0
package io.couchflow.feed.connect;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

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
}
