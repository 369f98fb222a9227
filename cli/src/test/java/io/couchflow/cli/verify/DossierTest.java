// SPDX-License-Identifier: Apache-2.0
package io.couchflow.cli.verify;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;

class DossierTest {
    private static Fact fact(Fact.Type type, String rev) {
        return new Fact(type, "db", "a", rev, null, "", null);
    }

    private static boolean isBeingCopied(String rowBefore, String rowNow, String sourceNow) {
        return new Dossier(List.of(
                        fact(Fact.Type.DOCUMENT, "3-c"),
                        fact(Fact.Type.EARLIER_ROW, rowBefore),
                        fact(Fact.Type.ROW, rowNow),
                        fact(Fact.Type.DOCUMENT, sourceNow)))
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
        Dossier dossier = new Dossier(List.of(
                fact(Fact.Type.DOCUMENT, "3-c"),
                fact(Fact.Type.EARLIER_ROW, "1-a"),
                fact(Fact.Type.EARLIER_ROW, "3-c"),
                fact(Fact.Type.ROW, "1-a"),
                fact(Fact.Type.ROW, "4-d"),
                fact(Fact.Type.DOCUMENT, "4-d")));
        assertThat(dossier.isBeingCopied()).isFalse();
    }

    @Test
    void aRowMayLackItsRevisionOnlyIfTheBodyHasNone() {
        Fact row = fact(Fact.Type.ROW, "");
        assertThat(new Dossier(List.of(fact(Fact.Type.BARE_DOCUMENT, "1-a"), row)).fault())
                .isNull();
        assertThat(new Dossier(List.of(fact(Fact.Type.DOCUMENT, "1-a"), row)).fault())
                .isEqualTo(Dossier.Fault.STALE);
    }
}
