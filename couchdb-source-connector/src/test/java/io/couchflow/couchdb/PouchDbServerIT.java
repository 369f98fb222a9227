// SPDX-License-Identifier: Apache-2.0
package io.couchflow.couchdb;

import static io.couchflow.couchdb.Mirror.doc;
import static io.couchflow.couchdb.Mirror.docs;
import static org.assertj.core.api.Assertions.assertThat;

import io.couchflow.testkit.Database;
import io.couchflow.testkit.PouchDbServer;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class PouchDbServerIT {
    @AutoClose
    private static final PouchDbServer POUCH = PouchDbServer.start();

    private final Database database = POUCH.createDatabase();

    @AutoClose
    private final Mirror mirror = new Mirror(POUCH).with("couchdb.databases", database.name(), "batch.size", "7");

    @Test
    void loadsResumesAfterARestartAndFollows() {
        database.put(docs(30, i -> "'n':" + i));
        assertThat(mirror.problems()).isEmpty();
        assertThat(mirror.catchUp().documents()).isEqualTo(database.documents());

        mirror.close();
        POUCH.restart();
        database.delete("d1");
        mirror.catchUp();
        database.put(doc("live", ""));
        var expected = database.documents();
        mirror.readUntil(() -> mirror.documents().equals(expected));
        assertThat(mirror.changes).hasSize(32);
        assertThat(mirror.warnings).isEmpty();
    }

    @Test
    void startsFromANumber() {
        database.put(doc("a", ""));
        database.put(doc("b", ""));
        assertThat(mirror.with("couchdb.since", "1").problems()).isEmpty();
        assertThat(mirror.catchUp().documents()).containsOnlyKeys("b");
    }

    @Test
    void keepsToASelector() {
        database.put(docs(20, i -> "'n':" + i));
        mirror.with("couchdb.selector", "{\"n\":{\"$lt\":2}}").catchUp();
        database.put(doc("d0", "'n':5"));
        assertThat(mirror.catchUp().documents()).containsOnlyKeys("d1");
    }

    @Test
    void findsDatabasesByARegex() {
        database.put(doc("a", ""));
        mirror.with("couchdb.databases", "", "couchdb.databases.regex", database.name() + ".*")
                .with("connections", "1", "couchdb.poll.interval", "100ms")
                .catchUp();
        POUCH.createDatabase(database.name() + "-2", 1).put(doc("b", ""));
        database.put(doc("c", ""));
        mirror.readUntil(() -> mirror.changes.size() == 3);
        assertThat(mirror.warnings).isEmpty();
    }
}
