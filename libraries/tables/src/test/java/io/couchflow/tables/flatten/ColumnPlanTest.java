// SPDX-License-Identifier: Apache-2.0
package io.couchflow.tables.flatten;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.couchflow.json.FieldPath;
import io.couchflow.tables.catalog.CatalogEntry.ColumnChange;
import io.couchflow.tables.catalog.Column;
import io.couchflow.tables.catalog.Kind;
import io.couchflow.tables.catalog.MemoryCatalogLog;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class ColumnPlanTest {
    private final List<String> log = new ArrayList<>();

    @Test
    void aDeclarationThatWouldEmptyAColumnIsRefused() {
        with("").put("{'at':1599177126000,'a':{'b':1},'note':'x'}");

        for (String columns : List.of("at:timestamp", "a:json")) {
            assertThatThrownBy(() -> with(columns).put("{'at':1599177126000,'a':{'b':1}}"))
                    .hasMessageContaining("couchflow reload");
        }
        assertThat(contradictions("at:timestamp, a:json, note::remark, later:date"))
                .hasSize(3)
                .first()
                .asString()
                .contains("number column \"db.at\"");
        assertThat(contradictions("at:number, note:text:note, a.c:date")).isEmpty();
        assertThat(with("").columns()).containsExactly("at", "a_b", "note");
    }

    @Test
    void aRemovedDeclarationIsRefusedUntilAReloadGivesTheColumnItsOwnNameAndKind() {
        with("at:timestamp:time").put("{'at':1599177126000}");
        assertThatThrownBy(() -> with("").put("{'at':5}")).hasMessageContaining("no longer declared");
        assertThat(new ColumnPlan(with("").table(), ColumnRules.DEFAULT, NaturalKinds.UNKNOWN).required())
                .allMatch(ColumnChange::drops)
                .hasSize(1);

        reload("");

        assertThat(with("").put("{'at':5}")).isEqualTo(Map.of("at", 5.0));
    }

    @Test
    void aSiblingThatAnEarlierReleaseMadeWorksUntilAReloadMergesIt() {
        FlattenFixture old = with("");
        old.put("{'at':1,'last':true}");
        old.catalog.claim(
                old.table(),
                List.of(new Column(
                        2, "at__timestamp", Column.Role.FIELD, FieldPath.parse("at"), Kind.parse("timestamp"))));
        assertThat(contradictions("at:timestamp")).isEmpty();
        assertThat(with("at:timestamp").put("{'at':0}")).isEqualTo(Map.of("at__timestamp", Instant.EPOCH));

        reload("at:timestamp");

        assertThat(with("at:timestamp").put("{'at':0,'last':true}"))
                .isEqualTo(Map.of("at", Instant.EPOCH, "last", true));
        assertThat(with("").columns()).containsExactly("at", "last");
    }

    @Test
    void aRunningFlattenerTakesUpAChange() {
        FlattenFixture running = with("");
        running.put("{'a':{'b':1},'c':2}");
        reload("a:json");
        running.catalog.catchUp();

        assertThat(running.put("{'c':3}")).isEqualTo(Map.of("c", 3.0));
        assertThat(running.columns()).containsExactly("c");
    }

    @Test
    void afterAnyReloadsARowIsThatOfANewTable() {
        String document = "{'at':5,'day':'2024-02-29','o':{'n':7,'list':[1]},'Odd key':9}";
        List<List<String>> choices = List.of(
                List.of("", "at:timestamp", "at:decimal(2):x", "at::y"),
                List.of("", "o.n:decimal(1)", "o:json", "o.n::z", "o.list::items"),
                List.of("", "Odd key::odd", "Odd key:timestamp"),
                List.of("", "day::d"));
        Random random = new Random(16);
        for (int round = 0; round < 200; round++) {
            String columns = choices.stream()
                    .map(some -> some.get(random.nextInt(some.size())))
                    .collect(joining(","));
            reload(columns);

            assertThat(with(columns).put(document))
                    .as(columns)
                    .isEqualTo(new FlattenFixture(Map.of("columns", columns)).put(document));
        }
    }

    private void reload(String columns) {
        FlattenFixture copy = with(columns);
        ColumnRules rules = FlattenFixture.rules(Map.of("columns", columns));
        ColumnPlan plan =
                new ColumnPlan(copy.table(), rules, NaturalKinds.after("", "", path -> Optional.of(Kind.NUMBER)));
        Stream.concat(plan.unused().stream(), plan.required().stream())
                .forEach(change -> copy.catalog.append(List.of(change)));
        List<Column> additions = ColumnPlan.additions(copy.table(), rules);
        if (!additions.isEmpty()) {
            copy.catalog.claim(copy.table(), additions);
        }
    }

    private List<String> contradictions(String columns) {
        return Contradictions.among(List.of(with("").table()), FlattenFixture.rules(Map.of("columns", columns)));
    }

    private FlattenFixture with(String columns) {
        return new FlattenFixture(new MemoryCatalogLog(log), Map.of("columns", columns));
    }
}
