// SPDX-License-Identifier: Apache-2.0
package io.couchflow.couchdb.sink;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.couchflow.testkit.CouchDb;
import io.couchflow.testkit.Database;
import io.couchflow.testkit.SinkTaskDriver;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.apache.kafka.common.config.ConfigValue;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class DatabaseChoiceIT {
    private final CouchDb couch = CouchDb.shared();
    private final Database db = couch.createDatabase();

    @AutoClose
    private DrivenSink sink;

    @Test
    void aDatabaseForEachUserIsCreatedOnRequest() {
        start("couchdb.database=" + db.name() + "/${topic}+${headers.user}", "couchdb.database.create=true");
        sink.writeWithHeaders("a", "{}", "user", "ann");
        sink.writeWithHeaders("b", "{}", "user", "bob");
        sink.writeWithHeaders("a", null, "user", "nobody");
        sink.writeWithHeaders("a", "{}", "user", "Ann");
        sink.write("a", "{}");

        assertThat(couch.database(db.name() + "/orders+ann").documents()).containsOnlyKeys("a");
        assertThat(couch.database(db.name() + "/orders+bob").documents()).containsOnlyKeys("b");
        assertThat(couch.request("GET", "/_all_dbs", null).toString()).doesNotContain("nobody");
        assertThat(sink.reasons())
                .zipSatisfy(
                        List.of("no database's name", "${headers.user} is missing"),
                        (reason, words) -> assertThat(reason).contains(words));
    }

    @Test
    void aRecordCannotChooseAMissingOrASystemDatabase() {
        start("couchdb.database=${value.db}");
        sink.write(
                "a",
                "{'db':'missing'}",
                "b",
                "{'db':'_replicator'}",
                "c",
                "{'db':'" + db.name() + "'}",
                "c",
                null,
                "d",
                "{'db':'" + "x".repeat(300) + "'}");

        assertThat(sink.documents()).containsOnlyKeys("c");
        assertThat(sink.reasons())
                .zipSatisfy(
                        List.of(
                                "couchdb.database.create",
                                "system database",
                                "A tombstone has no",
                                "no database's name"),
                        (reason, words) -> assertThat(reason).contains(words));
    }

    @Test
    void databasesThatShareATopicArePartedAgain() {
        start("couchdb.database=${headers.couchflow.database}");
        sink.writeWithHeaders(db.name() + ":a:b", "{}", "couchflow.database", db.name(), "couchflow.shared", "true");
        assertThat(sink.documents()).containsOnlyKeys("a:b");
    }

    @Test
    void aFixedDatabaseThatIsDroppedStopsTheTask() {
        start();
        sink.write("a", "{}");
        db.drop();
        assertThatThrownBy(() -> sink.write("b", "{}")).hasMessageContainingAll(db.name(), "does not exist");
        assertThat(sink.committed()).isEqualTo(1);
    }

    @Test
    void aPartitionedDatabaseRefusesAnIdWithoutAPartition() {
        couch.request("PUT", db.path() + "-p?partitioned=true", null);
        start("couchdb.database=" + db.name() + "-p");
        sink.write("p:a", "{}", "b", "{}", "c", null);
        assertThat(couch.database(db.name() + "-p").documents()).containsOnlyKeys("p:a");
        assertThat(sink.reasons().get(0)).contains("\"b\"", "partition");
    }

    @Test
    void theTopicsOfASplitMayNotShareADatabase() {
        start();
        assertThatThrownBy(() -> sink.writeWithHeaders("a", null, "couchflow.table", "t"))
                .hasMessageContaining("${topic} in couchdb.database");
    }

    @ParameterizedTest
    @CsvSource({
        "couchdb.url=http://127.0.0.1:1, couchdb.url, nothing accepts",
        "couchdb.username=nobody, couchdb.password, refused the name or the password",
        "couchdb.database=missing, couchdb.database, does not exist",
        "couchdb.database=${topic}, couchdb.database, does not exist",
        "couchdb.database[orders]=missing, couchdb.database[orders], does not exist",
        "couchdb.database=Shop, couchdb.database, lower case",
        "couchdb.database=${user}, couchdb.database, placeholders",
        "write.mode=upsert, write.mode, 'replace, merge, insert'",
        "batch.size[orders]=1, batch.size[orders], single topic"
    })
    void validationNamesTheSettingAtFault(String setting, String name, String words) {
        assertThat(problems(setting))
                .containsOnlyKeys(name)
                .extractingByKey(name)
                .asString()
                .contains(words)
                .doesNotContain(couch.password());
    }

    @Test
    void validationTakesWhatWillWork() {
        assertThat(problems("write.mode= Merge ")).isEmpty();
        assertThat(problems("couchdb.database=missing", "couchdb.database.create=true"))
                .isEmpty();
        assertThat(problems("couchdb.database=user-${key.user}")).isEmpty();
        assertThat(problems("couchdb.database=${topic}", "topics=A.b", "couchdb.database[A.b]=" + db.name()))
                .isEmpty();
        assertThat(problems("couchdb.database=${topic}", "topics=A.b").get("couchdb.database"))
                .contains("couchdb.database[A.b]");
    }

    private Map<String, String> problems(String... settings) {
        Map<String, String> base = SinkTaskDriver.properties(DrivenSink.settings(couch, db.name()), "topics=orders");
        return new CouchDbSinkConnector()
                .validate(SinkTaskDriver.properties(base, settings)).configValues().stream()
                        .filter(value -> !value.errorMessages().isEmpty())
                        .collect(Collectors.toMap(ConfigValue::name, value -> String.join(" ", value.errorMessages())));
    }

    private void start(String... settings) {
        sink = new DrivenSink(couch, db, settings);
    }
}
