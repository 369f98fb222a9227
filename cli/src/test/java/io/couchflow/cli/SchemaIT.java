// SPDX-License-Identifier: Apache-2.0
package io.couchflow.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.google.common.collect.Iterables;
import io.couchflow.testkit.CouchDb;
import io.couchflow.testkit.Database;
import io.couchflow.testkit.Dialect;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.IntStream;
import java.util.stream.Stream;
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
    void takesTheConfigFileOfACopyIntoSharedTables() throws IOException {
        Path config = Files.writeString(
                folder.resolve("copy.properties"), "db=" + database.name() + "\ninto=all\noutput=copy.sqlite");
        Run.of(
                        "--config",
                        config.toString(),
                        "--once",
                        "--url",
                        CouchDb.shared().urlWithCredentials())
                .succeeded();

        assertThat(Run.of("schema", "--config", config.toString()).out()).startsWith("all (from all): 3 rows");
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

    @ParameterizedTest
    @EnumSource(Dialect.class)
    void suggestsALineThatReloadTakes(Dialect dialect) throws IOException {
        Warehouse target = Warehouse.of(dialect, folder);
        database.put(IntStream.range(0, 30)
                .mapToObj(i -> """
                        {"_id":"r%1$d","at":"15309783150%1$02d","seen":15309783%1$02d,"born":"2000-10-23","age":"%2$s",
                        "w":"3.%1$d","n":%1$d,"zip":"123%1$d","lot":"0%1$d","phone":"555%1$d","own":"1","stock":{"town%1$d":1}}""".formatted(i, i == 0 ? "unknown" : i))
                .toArray(String[]::new));
        target.once(database, "--set", "columns=own:text").succeeded();
        String line =
                "columns=stock:map,price:int64,at:timestamp,seen:timestamp(seconds),born:date,age:int64,w:number,n:int64";

        String suggested = Iterables.getLast(
                Run.of("schema", "--output", target.output()).out().lines().toList());
        assertThat(suggested.split("[=,']")).containsExactlyInAnyOrder(("  --set '" + line).split("[=,']"));
        Stream<String> options = Stream.of("--set", "columns=own:text", "--set", line);
        Run.of(Stream.concat(Stream.of("reload"), Run.arguments(database, target.output(), options).stream())
                        .toArray(String[]::new))
                .succeeded();
        assertThat(Run.of("schema", "--output", target.output()).out())
                .containsPattern("at +at +timestamp +30")
                .containsPattern("stock +stock +map +30")
                .doesNotContain("town", "Suggested");
    }
}
