// SPDX-License-Identifier: Apache-2.0
package io.couchflow.feed.reconcile;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;

class DocumentComparisonTest {
    private static Observation observation(Observation.Type type, String rev) {
        return new Observation(type, "db", "a", rev, null, "", null);
    }

    private static boolean isBeingCopied(String rowBefore, String rowNow, String sourceNow) {
        return new DocumentComparison(List.of(
                        observation(Observation.Type.DOCUMENT, "3-c"),
                        observation(Observation.Type.EARLIER_ROW, rowBefore),
                        observation(Observation.Type.ROW, rowNow),
                        observation(Observation.Type.DOCUMENT, sourceNow)))
                .isBeingCopied();
    }

    @Test
    void aBusyDocumentIsExcusedOnlyIfItsRowMovesToo() {
        assertThat(isBeingCopied("2-b", "4-d", "5-e")).isTrue();
        assertThat(isBeingCopied("2-b", "2-b", "5-e")).isFalse();
        assertThat(isBeingCopied("1-a", "2-b", "3-c")).isFalse();
    }

    @Test
    void aLeftoverIsNotExcusedByARowThatMovesInAnotherTable() {
        DocumentComparison document = new DocumentComparison(List.of(
                observation(Observation.Type.DOCUMENT, "3-c"),
                observation(Observation.Type.EARLIER_ROW, "1-a"),
                observation(Observation.Type.EARLIER_ROW, "3-c"),
                observation(Observation.Type.ROW, "1-a"),
                observation(Observation.Type.ROW, "4-d"),
                observation(Observation.Type.DOCUMENT, "4-d")));
        assertThat(document.isBeingCopied()).isFalse();
    }

    @Test
    void aRowMayLackItsRevisionOnlyIfTheBodyHasNone() {
        Observation row = observation(Observation.Type.ROW, "");
        assertThat(new DocumentComparison(List.of(observation(Observation.Type.BARE_DOCUMENT, "1-a"), row))
                        .difference())
                .isNull();
        assertThat(new DocumentComparison(List.of(observation(Observation.Type.DOCUMENT, "1-a"), row)).difference())
                .isEqualTo(DocumentComparison.Difference.STALE);
    }
}
