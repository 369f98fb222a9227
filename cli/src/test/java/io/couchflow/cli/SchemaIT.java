// SPDX-License-Identifier: Apache-2.0
package io.couchflow.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.couchflow.testkit.CouchDb;
import io.couchflow.testkit.Database;
import io.couchflow.testkit.Dialect;
import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class SchemaIT {
    private final Database database = CouchDb.shared().createDatabase();

    @TempDir
    private Path folder;

    @BeforeEach
    void load() {
        database.put(
                "{\"_id\":\"a\",\"price\":1,\"order\":{\"zip\":\"007\"}}",
                "{\"_id\":\"b\",\"price\":2}",
                "{\"_id\":\"c\"}");
    }

    @ParameterizedTest
    @EnumSource(Dialect.class)
    void showsColumnsDriftAndExtra(Dialect dialect) throws IOException {
        Warehouse target = Warehouse.of(dialect, folder);
        target.once(database, "--set", "max.columns=4").succeeded();
        database.put("{\"_id\":\"d\",\"price\":\"n/a\",\"order\":true,\"more\":{\"x\\u001b\":[1]}}");
        target.once(database, "--set", "max.columns=4").succeeded();

        Run run = Run.of("schema", "--output", target.output());
        assertThat(run.out()).isEqualToNormalizingNewlines("""
                {t} (from {t}): 4 rows
                  column       path       kind     filled
                  id           _id        text          4  100%
                  rev          _rev       text          4  100%
                  price        price      number        2   50%
                  order_zip    order.zip  text          1   25%
                  price__text  price      text          1   25%
                  order        order      boolean       1   25%
                  _extra                  json          1   25%
                  Drifted: price is number in price (2 rows), text in price__text (1 row).
                  Drifted: order is boolean in order (1 row), and also an object.
                  In _extra: values of 1 row, at more.x? (1).
                """.replace("{t}", database.name()));

        JsonNode table = new ObjectMapper()
                .readTree(
                        Run.of("schema", "--output", target.output(), "--json").out())
                .at("/tables/0");
        assertThat(table.at("/columns/2")).isEqualTo(new ObjectMapper().readTree("""
                {"name": "price", "path": "price", "kind": "number", "filled": 2, "drifted": true}"""));
        assertThat(table.at("/extra/paths/more.x\u001b").asInt()).isEqualTo(1);
    }

    @Test
    void namesTheDatabasesThatThereAreAndATableThatIsGone() {
        Path file = folder.resolve("copy.sqlite");
        Run.once(database, file).succeeded();
        Run.of("schema", "-o", file.toString(), "--db", "other").failedWith("but there are of \"" + database.name());
        Run.rows(file, database, "DROP TABLE {t}");
        assertThat(Run.of("schema", "-o", file.toString(), "--db", " " + database.name() + ",")
                        .out())
                .contains("not in the target");
    }
}
