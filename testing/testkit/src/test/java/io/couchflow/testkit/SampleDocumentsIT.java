// SPDX-License-Identifier: Apache-2.0
package io.couchflow.testkit;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SampleDocumentsIT {
    @ParameterizedTest
    @CsvSource({"CITIES, 150", "SHOP, 350", "FORMS, 1800", "UNEVEN, 600", "CHT, 1000"})
    void aSeedGivesTheSameDocumentsOfTheStatedSize(SampleDocuments shape, double bytes) {
        assertThat(shape.generate(500, 1)).isEqualTo(shape.generate(500, 1).toList());
        assertThat(shape.generate(5_000, 1)
                        .mapToInt(json -> json.getBytes(UTF_8).length)
                        .average()
                        .orElseThrow())
                .isCloseTo(bytes, withinPercentage(10));
    }

    @Test
    void loadWritesTheLastPartialBatchToo() {
        Database db = CouchDb.shared().createDatabase();
        SampleDocuments.SHOP.load(db, 2_001, 1);

        assertThat(db.documents()).hasSize(2_001);
    }
}
