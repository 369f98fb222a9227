// SPDX-License-Identifier: Apache-2.0
package io.couchflow.couchdb;

import static io.couchflow.couchdb.Mirror.doc;
import static io.couchflow.couchdb.Mirror.docs;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.couchflow.testkit.CouchDb;
import io.couchflow.testkit.Database;
import io.couchflow.testkit.FaultProxy;
import io.couchflow.testkit.Nginx;
import java.util.List;
import java.util.Map;
import okhttp3.Credentials;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A real nginx, with each set-up under a path of its own. */
class ReverseProxyIT {
    private static final CouchDb COUCH = CouchDb.shared();

    @AutoClose
    private static final Nginx NGINX = Nginx.start("""
            # Passes the path on as it came, as CouchDB's manual advises.
            location /raw {
                rewrite ^ $request_uri;
                rewrite ^/raw/(.*) /$1 break;
                proxy_pass UPSTREAM$uri;
                proxy_buffering off;
            }
            location /plain/ {
                proxy_pass UPSTREAM/;
                proxy_cookie_path / /elsewhere/;
                gzip on;
                gzip_types application/json;
            }
            location /no-cookies/ {
                proxy_pass UPSTREAM/;
                proxy_set_header Cookie "";
            }
            location /own-login {
                auth_basic gate;
                auth_basic_user_file htpasswd;
                rewrite /own-login/(.*) /$1 break;
                proxy_pass UPSTREAM;
                proxy_set_header Authorization "ADMIN";
            }
            location /json-login/ {
                error_page 401 @json;
                auth_basic gate;
                auth_basic_user_file htpasswd;
                proxy_pass UPSTREAM/;
                proxy_set_header Authorization "ADMIN";
            }
            location @json { return 401 '{"error":"unauthorized"}'; }
            location /json-read-only/ {
                if ($request_method = POST) { return 405 '{"error":"method_not_allowed"}'; }
                proxy_pass UPSTREAM/;
            }
            location /same-login/ {
                if ($http_authorization != "ADMIN") { return 401; }
                proxy_pass UPSTREAM/;
            }
            location /forbids/ { proxy_pass UPSTREAM/; }
            location ~ ^/forbids/(_.*)?$ { return 403; }
            location /hangs-up/ { proxy_pass UPSTREAM/; }
            location ~ ^/hangs-up/(_.*)?$ { return 444; }
            location /has-pages/ { proxy_pass UPSTREAM/; }
            location ~ ^/has-pages/(_.*)?$ { return 200 "<html>Welcome</html>"; }
            location /redirects/ { proxy_pass UPSTREAM/; }
            location ~ ^/redirects/(_.*)?$ { return 302 /login; }
            location /only/behind-nginx/ { proxy_pass UPSTREAM/behind-nginx/; }
            location /read-only/ {
                limit_except GET { deny all; }
                proxy_pass UPSTREAM/;
            }
            """.replace("UPSTREAM", COUCH.url())
            .replace("ADMIN", Credentials.basic(COUCH.username(), COUCH.password(), UTF_8)));

    @AutoClose
    private final Mirror mirror = new Mirror(COUCH).with("couchdb.poll.interval", "100ms");

    /** A check, a load, a resume and a live delete, with a long poll and then without. */
    private void assertCopies(Database database) {
        database.put(docs(30, i -> "'n':" + i));
        assertThat(mirror.with("couchdb.databases", database.name()).problems()).isEmpty();
        mirror.catchUp();
        for (String connections : List.of("8", "1")) {
            mirror.with("connections", connections).catchUp();
            database.put(doc("new" + connections, ""));
            database.delete("d" + connections);
            var expected = database.documents();
            mirror.readUntil(() -> mirror.documents().equals(expected));
        }
        assertThat(mirror.warnings).isEmpty();
    }

    @ParameterizedTest
    @CsvSource({
        "/raw",
        "/plain/",
        "/plain",
        "/no-cookies",
        "/same-login",
        "/forbids",
        "/hangs-up",
        "/has-pages",
        "/redirects",
        "/read-only",
        "/json-read-only"
    })
    void copiesWhereverCurlCanReadTheFeed(String path) {
        mirror.with("couchdb.url", NGINX.url() + path);
        assertCopies(COUCH.createDatabase());
    }

    @Test
    void copiesWhereNothingButOneDatabaseIsPassedOn() {
        mirror.with("couchdb.url", NGINX.url() + "/only");
        assertCopies(COUCH.createDatabase("behind-nginx", 2));
    }

    @Test
    void needsNoPostForIdsOrToTellAConflictFromARestore() {
        Database database = COUCH.createDatabase();
        database.put(doc("other", ""));
        database.replicate(doc("a", "'_rev':'1-a'"));
        mirror.with("couchdb.url", NGINX.url() + "/read-only", "couchdb.databases", database.name())
                .with("couchdb.ids", "a")
                .catchUp();
        database.replicate(doc("a", "'_rev':'1-b'"));
        assertThat(mirror.catchUp().documents())
                .isEqualTo(Map.of("a", database.documents().get("a")));
    }

    @ParameterizedTest
    @CsvSource({"/own-login", "/json-login"})
    void takesTheGatewaysOwnLoginAndNeverOffersItToCouchDb(String path) {
        FaultProxy front = FaultProxy.start(NGINX.url());
        mirror.with("couchdb.url", front.url() + path, "couchdb.username", Nginx.USERNAME);
        assertThat(mirror.with("couchdb.password", "wrong", "couchdb.databases", "any")
                        .problems())
                .containsOnlyKeys("couchdb.password");
        mirror.with("couchdb.password", Nginx.PASSWORD);
        try (front) {
            assertCopies(COUCH.createDatabase());
            assertThat(front.requests()).noneMatch(request -> request.contains("_session"));
        }
    }

    @ParameterizedTest
    @CsvSource({"team/shop", "team+shop"})
    void aNameWithEscapesNeedsAProxyThatKeepsThem(String name) {
        Database database = COUCH.createDatabase(name, 1);
        mirror.with("couchdb.url", NGINX.url() + "/plain/", "couchdb.databases", name);
        assertThat(mirror.problems().values()).singleElement().asString().contains("must pass %2F and %2B on");
        mirror.with("couchdb.url", NGINX.url() + "/raw/");
        assertCopies(database);
    }

    @ParameterizedTest
    @CsvSource({
        "/nothing, couchdb.url, not the root of a CouchDB",
        "/forbids, couchdb.databases, does not exist",
        "/hangs-up, couchdb.databases, does not exist"
    })
    void stillNamesAMistake(String path, String setting, String words) {
        mirror.with("couchdb.url", NGINX.url() + path, "couchdb.databases", "missing");
        assertThat(mirror.problems())
                .containsOnlyKeys(setting)
                .extractingByKey(setting)
                .asString()
                .contains(words);
    }
}
