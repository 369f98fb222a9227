// SPDX-License-Identifier: Apache-2.0
package io.couchflow.couchdb;

import static io.couchflow.couchdb.Mirror.doc;
import static io.couchflow.couchdb.Mirror.json;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.couchflow.feed.Change;
import io.couchflow.testkit.CouchDb;
import io.couchflow.testkit.Database;
import java.util.List;
import java.util.Objects;
import org.apache.kafka.common.config.AbstractConfig;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class StoredCredentialsIT {
    private final CouchDb couch = CouchDb.shared();
    private final Database other = couch.createDatabase();
    private final String id = "org.couchdb.user:" + other.name();

    private String user() {
        return doc(id, "'type':'user','name':'" + other.name() + "','roles':['nurse'],'password':'hunter2'");
    }

    private static List<String> sent(Mirror mirror) {
        return mirror.catchUp().changes.stream()
                .map(change -> change.json())
                .filter(Objects::nonNull)
                .map(json -> new String(json, UTF_8))
                .toList();
    }

    @Test
    void aUsersHashIsSeenByNoSelectorOrViewAndIsNotInItsLastBody() {
        Database users = couch.database("_users");
        users.put(user(), doc("_design/" + other.name(), "'views':{'v':{'map':'function (d) { emit(d._id, d) }'}}"));
        String salt = users.documents().get(id).path("salt").asText();
        String hash = users.documents().get(id).path("derived_key").asText();
        try (Mirror plain = Mirror.of(users);
                Mirror view = Mirror.of(users, "couchdb.view", other.name() + "/v");
                Mirror selector = Mirror.of(users, "couchdb.selector", "{\"salt\":{\"$exists\":true}}");
                Mirror deleted = Mirror.of(users, "couchdb.include.deleted.body", "true")) {
            assertThatThrownBy(selector::catchUp).hasMessageContainingAll("reads salt", "couchdb.include.credentials");
            assertThat(sent(plain).toString()).contains(id, "nurse").doesNotContain(salt, hash);
            assertThat(sent(view).toString()).contains(id, "nurse").doesNotContain(salt, hash);
            users.delete(id);
            assertThat(sent(deleted).toString()).contains(id, "nurse").doesNotContain(salt, hash);
        }
    }

    /** A copy that has credentials has the position that release 0.1.0 stored for it. */
    @Test
    void aCopyThatHasThemIsReadAgainWithout() {
        Database users = couch.createDatabase(other.name() + "/_users", 1);
        users.put(user());
        try (Mirror mirror = Mirror.of(users, "couchdb.include.credentials", "true");
                Mirror ordinary = Mirror.of(other)) {
            assertThat(mirror.catchUp().documents().get(id).has("derived_key")).isTrue();
            assertThat(mirror.position().get(CouchDbMarks.SELECTION))
                    .isEqualTo(ordinary.catchUp().position().get(CouchDbMarks.SELECTION));

            mirror.with("couchdb.include.credentials", "false").catchUp();
            assertThat(mirror.documents().get(id).fieldNames())
                    .toIterable()
                    .containsExactlyInAnyOrder("_id", "_rev", "type", "name", "roles");
        }
    }

    /** A replication that has completed is not started. */
    @Test
    void aReplicationsLoginsStayOut() {
        Database replications = couch.createDatabase(other.name() + "/_replicator", 1);
        String server = couch.url().replace("://", "://ana:hunter2@");
        replications.replicate(doc(
                "r",
                "'_rev':'1-a','_replication_state':'completed','source':'" + server + "/a','target':{'url':'"
                        + couch.url() + "/b','headers':{'Authorization':'Bearer hunter2'}}"));
        try (Mirror mirror = Mirror.of(replications)) {
            assertThat(sent(mirror).toString())
                    .contains(couch.url() + "/a", couch.url() + "/b")
                    .doesNotContain("hunter2");
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            _replicator | r | 'source':'https://a:p w/@?x@h:1/a%2Fb?key=k','target':'b' | 'source':'https://h:1/a%2Fb','target':'b'
            _replicator | r | 'source':{'url':'http://a:p@h/a','auth':{'basic':{'password':'p'}}} | 'source':{'url':'http://h/a'}
            x/_replicator | r | 'proxy':'socks5://a:p@h:1','target_proxy':'a:p@h' | 'proxy':'socks5://h:1','target_proxy':'h'
            _replicator | r | '_replication_state_reason':'no http://a:p@h/a here' | '_replication_state_reason':'no http://h/a here'
            _replicator | r | 'owner':'ana@h','doc_ids':['a@b'],'n':1e+21 | 'owner':'ana@h','doc_ids':['a@b'],'n':1e+21
            _replicator | r | 'selector':{'source':'ann@example.com'} | 'selector':{'source':'ann@example.com'}
            _users | org.couchdb.user:a | 'password_sha':'p','totp':{'key':'p'},'n':1.0 | 'n':1.0
            _users | org.couchdb.user:a | 'local':{'salt':'p','derived_key':'p','tries':1} | 'local':{'tries':1}
            backup | org.couchdb.user:a | 'salt':'p','name':'a' | 'name':'a'
            recipes | soup | 'salt':'1 tsp','source':'http://a:b@h' | 'salt':'1 tsp','source':'http://a:b@h'
            my_users | a | 'password':'mine' | 'password':'mine'
            """)
    void removesJustTheCredentials(String database, String docId, String before, String after) {
        CouchDbSettings settings = new CouchDbSettings(new AbstractConfig(
                CouchDbSettings.definition(), Mirror.of(other).settings(), false));
        byte[] left = new StoredCredentials(database, settings)
                .removeFrom(new Change(docId, null, doc(docId, before).getBytes(UTF_8), null))
                .json();
        assertThat(new String(left, UTF_8)).isEqualTo(doc(docId, after));
    }
}
