// SPDX-License-Identifier: Apache-2.0
package io.couchflow.cli;

import static io.couchflow.cli.SearchCopy.SERVER;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.couchflow.testkit.CouchDb;
import io.couchflow.testkit.Database;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** {@code --synced-at}, {@code --deletes keep}, {@code --into} and masks in a real Elasticsearch. */
class ElasticChangesIT {
    private static final String HASH = "[0-9a-f]{64}";

    private final Database database = CouchDb.shared().createDatabase();

    @Test
    void deletedDocumentsAreKeptAndFollowLaterMasks() {
        String options = " --split type --synced-at --deletes keep --set mask.key=k --mask phone";
        String users = database.name() + "_user";
        put(
                database,
                "{'_id':'a','type':'user','phone':'555-0100','pin':1234,'n':12345678901234567890123,'note':'x'}",
                "{'_id':'live','type':'user','phone':'555-0100'}",
                "{'_id':'purged','type':'user'}",
                "{'_id':'o','type':'order'}");
        run(database, "--once" + options).succeeded();
        put(database, "{'_id':'misfit','type':'user','phone':'555-0100','pin':'secret'}");
        run(database, "--once" + options).succeeded();
        String maximum = SERVER.documents(users).get("misfit").get("_synced_at").asText();
        String phone = SERVER.documents(users).get("live").get("phone").asText();
        assertThat(phone).matches(HASH);

        database.delete("a", "misfit");
        database.purge("purged");
        run(database, "--once" + options).succeeded();
        Map<String, JsonNode> after = SERVER.documents(users);
        assertThat(after).containsOnlyKeys("a", "live", "misfit");
        assertThat(after.get("a").get("n"))
                .hasToString(SearchCopy.parse("12345678901234567890123").toString());
        assertThat(after.get("a").get("phone").asText()).isEqualTo(phone);
        assertThat(found(users, Map.of("range", Map.of("_synced_at", Map.of("gt", maximum)))))
                .containsExactlyInAnyOrder("a", "misfit");
        assertThat(found(users, Map.of("term", Map.of("_deleted", false)))).containsExactly("live");
        assertThat(SERVER.documents(database.name() + "_order")).containsOnlyKeys("o");
        run(database, "verify --values" + options).succeeded();

        run(database, "reload" + options + ",pin --set exclude=note").succeeded();
        after = SERVER.documents(users);
        for (String id : List.of("a", "misfit")) {
            assertThat(after.get(id).get("_deleted").asBoolean()).isTrue();
            assertThat(after.get(id).get("phone").asText()).isEqualTo(phone);
            assertThat(after.get(id).get("pin").asText()).matches(HASH);
            assertThat(after.get(id).toString()).doesNotContain("secret", "note");
        }

        run(database, "reload --split type --set mask= --set exclude= --set deletes=tombstone")
                .succeeded();
        assertThat(SERVER.documents(users)).containsOnlyKeys("live");
        assertThat(SERVER.documents(users).get("live").toString()).doesNotContain("_deleted", "_synced_at", "_masks");
    }

    @Test
    void databasesShareIndicesAndAreResetOneAtATime() {
        Database other = CouchDb.shared().createDatabase();
        String index = database.name() + "_all";
        String options = " --deletes keep --into " + index;
        String mine = database.name() + ":";
        String theirs = other.name() + ":";
        put(database, "{'_id':'a','database':'mine'}", "{'_id':'b','':'no mapping takes this key'}");
        put(other, "{'_id':'a'}", "{'_id':'b'}");
        run(database, "--once" + options).succeeded();
        run(other, "--once" + options).succeeded();
        database.delete("a");
        other.delete("b");
        run(database, "--once --db " + other.name() + options).succeeded();
        assertThat(found(index, Map.of("term", Map.of("database", database.name()))))
                .containsExactlyInAnyOrder(mine + "a", mine + "b");
        assertThat(SERVER.documents(index).get(mine + "a").get("database_").asText())
                .isEqualTo("mine");
        run(database, "verify --values" + options).succeeded();

        run(database, "--once --reset" + options).succeeded();
        assertThat(SERVER.documents(index)).containsOnlyKeys(mine + "b", theirs + "a", theirs + "b");
        other.purge("a");
        run(other, "reload --set deletes=tombstone --into " + index).succeeded();
        assertThat(SERVER.documents(index)).containsOnlyKeys(mine + "b");

        run(database, "--once").failedWith("was made with topic.shared");
        run(database, "--once --reset").succeeded();
        assertThat(SERVER.documents(index)).isEmpty();
        put(other, "{'_id':'c'}");
        run(other, "--once --reset --into " + database.name()).failedWith("has tables of its own");
        assertThat(SERVER.documents(database.name())).containsOnlyKeys("b");
        run(other, "--once --reset --into " + index).succeeded();
        assertThat(SERVER.documents(index)).containsOnlyKeys(theirs + "c");
    }

    @Test
    void aSplitByAFieldNamedDatabaseFollowsTheDocumentsOwn() {
        String options = " --split database --into " + database.name();
        put(database, "{'_id':'a','database':'mine'}");
        run(database, "--once" + options).succeeded();
        assertThat(SERVER.documents(database.name() + "_mine")).containsOnlyKeys(database.name() + ":a");
        run(database, "verify" + options).succeeded();
    }

    @Test
    void aReferenceIsNotTakenForTheKey() {
        run(database, "--once --mask phone --set mask.key=${env:KEY}").failedWith("mask.key is a reference");
    }

    private static void put(Database into, String... documents) {
        into.put(Stream.of(documents).map(json -> json.replace('\'', '"')).toList());
    }

    private static Run run(Database database, String arguments) {
        return Run.of(String.join(
                        " ",
                        arguments,
                        "--url",
                        CouchDb.shared().urlWithCredentials(),
                        "--db",
                        database.name(),
                        "--output",
                        SERVER.url())
                .split(" "));
    }

    private static List<String> found(String index, Map<String, Object> query) {
        return SERVER.request("POST", "/" + index + "/_search?_source=false", Map.of("query", query))
                .findValuesAsText("_id");
    }
}
