// SPDX-License-Identifier: Apache-2.0
package io.couchflow.cli.verify;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;

class DocumentComparisonTest {
    private static Observation fact(Observation.Type type, String rev) {
        return new Observation(type, "db", "a", rev, null, "", null);
    }

    private static boolean isBeingCopied(String rowBefore, String rowNow, String sourceNow) {
        return new DocumentComparison(List.of(
                        fact(Observation.Type.DOCUMENT, "3-c"),
                        fact(Observation.Type.EARLIER_ROW, rowBefore),
                        fact(Observation.Type.ROW, rowNow),
                        fact(Observation.Type.DOCUMENT, sourceNow)))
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
        DocumentComparison dossier = new DocumentComparison(List.of(
                fact(Observation.Type.DOCUMENT, "3-c"),
                fact(Observation.Type.EARLIER_ROW, "1-a"),
                fact(Observation.Type.EARLIER_ROW, "3-c"),
                fact(Observation.Type.ROW, "1-a"),
                fact(Observation.Type.ROW, "4-d"),
                fact(Observation.Type.DOCUMENT, "4-d")));
        assertThat(dossier.isBeingCopied()).isFalse();
    }

    @Test
    void aRowMayLackItsRevisionOnlyIfTheBodyHasNone() {
        Observation row = fact(Observation.Type.ROW, "");
        assertThat(new DocumentComparison(List.of(fact(Observation.Type.BARE_DOCUMENT, "1-a"), row)).fault())
                .isNull();
        assertThat(new DocumentComparison(List.of(fact(Observation.Type.DOCUMENT, "1-a"), row)).fault())
                .isEqualTo(DocumentComparison.Fault.STALE);
    }
}
