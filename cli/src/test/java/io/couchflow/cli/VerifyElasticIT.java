// SPDX-License-Identifier: Apache-2.0
package io.couchflow.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.couchflow.cli.console.ExitCode;
import io.couchflow.tables.flatten.RowKey;
import io.couchflow.testkit.AwkwardDocuments;
import io.couchflow.testkit.Database;
import java.util.Map;
import org.junit.jupiter.api.Test;

class VerifyElasticIT {
    private final SearchCopy copy = new SearchCopy();
    private final Database database = copy.database;

    private Verified verify(String... more) {
        return Verified.of(database, SearchCopy.SERVER.url(), more);
    }

    @Test
    void findsAndRepairsFaultsAmongAwkwardDocuments() {
        AwkwardDocuments.load(database);
        copy.once("--split", "type").succeeded();
        verify().isClean(database.documents().size());

        database.delete("nul␀", "é".repeat(300));
        database.put("{\"_id\":\"moves\",\"type\":\"new\"}", "{\"_id\":\"late\"}");
        String orders = "/" + copy.index() + "_order/_doc/";
        JsonNode shrinks =
                SearchCopy.SERVER.request("GET", orders + "shrinks", null).get("_source");
        SearchCopy.SERVER.request("PUT", "/" + copy.index() + "/_doc/shrinks", shrinks);
        SearchCopy.SERVER.request("DELETE", orders + "shrinks", null);
        SearchCopy.SERVER.request("PUT", orders + "7", Map.of("_rev", "1-a"));
        String[] faults = {
            "extra " + RowKey.of("nul␀").id().substring(0, 12),
            "extra " + "é".repeat(12),
            "stale moves",
            "missing late",
            "misplaced shrinks",
            "duplicated 7"
        };
        verify().lists(faults);
        verify("--repair").repaired(faults);

        verify().isClean(database.documents().size());
        copy.assertExact();
        assertThat(copy.once("--split", "type").err()).contains("after 0 changes");
    }

    @Test
    void repairLeavesAloneAnIndexThatSomeoneElseMade() {
        database.put("{\"_id\":\"a\",\"type\":\"ours\"}");
        copy.once("--split", "type").succeeded();
        String theirs = copy.index() + "_theirs";
        SearchCopy.SERVER.request("PUT", "/" + theirs + "/_doc/precious", Map.of("n", 1));
        database.put("{\"_id\":\"b\",\"type\":\"theirs\"}");
        copy.once("--split", "type").failedWith("did not make");

        assertThat(verify("--repair").run().exitCode()).isEqualTo(ExitCode.REFUSED);
        assertThat(SearchCopy.SERVER.documents(theirs)).containsOnlyKeys("precious");
    }

    @Test
    void schemaShowsTheMappingAndTheDocumentsThatItRefused() {
        database.put("{\"_id\":\"a\",\"price\":1,\"card\":{\"name\":\"Ann\"}}", "{\"_id\":\"b\",\"price\":2}");
        copy.once().succeeded();
        database.put("{\"_id\":\"c\",\"price\":\"n/a\"}");
        copy.once().succeeded();

        Run run = Run.of("schema", "--output", SearchCopy.SERVER.url(), "--db", database.name());
        assertThat(run.out())
                .as(run.err())
                .contains("3 rows", "1 document did not fit the mapping")
                .containsPattern("card.name +card.name +text +1 +33%")
                .containsPattern("price +price +double +2 +66%");
    }
}
