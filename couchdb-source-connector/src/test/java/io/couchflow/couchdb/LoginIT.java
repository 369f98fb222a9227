// SPDX-License-Identifier: Apache-2.0
package io.couchflow.couchdb;

import static io.couchflow.couchdb.Mirror.doc;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.hash.Hashing;
import io.couchflow.testkit.CouchDb;
import io.couchflow.testkit.Database;
import io.couchflow.testkit.Fault;
import io.couchflow.testkit.FaultProxy;
import java.net.URLEncoder;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class LoginIT {
    private static final String JWT_KEY = "a key for the tests";

    private final CouchDb couch = CouchDb.shared();
    private final Database database = couch.createDatabase();

    @AutoClose
    private final FaultProxy proxy = FaultProxy.start(couch.url(), "/behind/proxy", null);

    @AutoClose
    private final Mirror mirror = Mirror.of(database, "couchdb.url", proxy.url() + "/");

    @BeforeEach
    void write() {
        database.put(doc("a", ""));
    }

    private long logins() {
        return proxy.requests().stream()
                .filter(request -> request.endsWith("/_session"))
                .count();
    }

    @Test
    void logsInOnceAndAgainWhenTheCookieLapses() {
        assertThat(mirror.catchUp().documents()).containsOnlyKeys("a");
        assertThat(logins()).isEqualTo(1);

        proxy.inject(
                request -> request.contains("/_changes"), Fault.reply(401, "{\"error\":\"unauthorized\"}", Map.of()));
        database.put(doc("b", ""));
        mirror.readUntil(() -> logins() == 2);
        database.put(doc("c", ""));
        mirror.readUntil(() -> mirror.documents().size() == 3);
        assertThat(mirror.warnings).isEmpty();
    }

    @Test
    void basicNeedsNoSession() {
        assertThat(mirror.with("couchdb.auth", "Basic").catchUp().documents()).containsOnlyKeys("a");
        assertThat(logins()).isZero();
    }

    @Test
    void takesCredentialsFromTheUrl() {
        String password = "p@ss/wö:rd%#+";
        String user = database.name();
        couch.request(
                "PUT",
                "/_users/org.couchdb.user:" + user,
                Map.of("name", user, "password", password, "roles", List.of(), "type", "user"));
        couch.request("PUT", database.path() + "/_security", Map.of("members", Map.of("names", List.of(user))));
        String url = proxy.url().replace("://", "://" + user + ":" + URLEncoder.encode(password, UTF_8) + "@");
        assertThat(mirror.with("couchdb.url", url, "couchdb.username", "", "couchdb.password", "")
                        .catchUp()
                        .documents())
                .containsOnlyKeys("a");
    }

    @ParameterizedTest
    @ValueSource(strings = {"session", "basic"})
    void offersAWrongPasswordOnceHoweverManyDatabasesThereAre(String auth) {
        mirror.with(
                "couchdb.auth",
                auth,
                "couchdb.username",
                "nobody",
                "couchdb.password",
                "hunter2",
                "couchdb.databases",
                "a,b,c,d,e,f");
        assertThatThrownBy(mirror::catchUp).hasMessageContaining("password").hasMessageNotContaining("hunter2");
        assertThat(proxy.passwordsOffered()).isEqualTo(1);
    }

    /** It shows something on CouchDB 3.4 and later. */
    @Test
    void neitherWrongPasswordsNorAChangedOneLockTheUserOut() {
        String user = database.name();
        String path = "/_users/org.couchdb.user:" + user;
        Map<String, Object> fields =
                new HashMap<>(Map.of("name", user, "password", "old", "roles", List.of(), "type", "user"));
        fields.put("_rev", couch.request("PUT", path, fields).path("rev").asText());
        couch.request("PUT", database.path() + "/_security", Map.of("members", Map.of("names", List.of(user))));
        mirror.with("couchdb.username", user, "couchdb.password", "wrong", "retry.timeout", "2s");
        for (int i = 0; i < 4; i++) {
            assertThat(mirror.problems()).containsOnlyKeys("couchdb.password");
        }
        mirror.with("couchdb.password", "old").catchUp();

        fields.put("password", "new");
        couch.request("PUT", path, fields);
        AtomicInteger writes = new AtomicInteger();
        assertThatThrownBy(() -> mirror.readUntil(() -> {
                    database.put(doc("d" + writes.incrementAndGet(), ""));
                    return false;
                }))
                .hasMessageContaining("refused the name or the password");
        assertThat(mirror.with("couchdb.password", "new").problems()).isEmpty();
    }

    /** IAM is faked; its token is a JWT that the real CouchDB checks. */
    @Test
    void presentsABearerTokenOrOneFromIamThatItRenews() {
        try (CouchDb own = CouchDb.start();
                FaultProxy iam = FaultProxy.start(own.url());
                Mirror follower = new Mirror(own)) {
            own.createDatabase("shop", 1).put(doc("a", ""));
            own.request(
                    "PUT",
                    "/_node/_local/_config/jwt_keys/hmac:_default",
                    '"' + Base64.getEncoder().encodeToString(JWT_KEY.getBytes(UTF_8)) + '"');
            own.request(
                    "PUT",
                    "/_node/_local/_config/chttpd/authentication_handlers",
                    "\"{chttpd_auth, jwt_authentication_handler}, {chttpd_auth, default_authentication_handler}\"");
            own.restart();
            follower.with("couchdb.databases", "shop", "couchdb.username", "", "couchdb.password", "");
            assertThatThrownBy(follower::catchUp).hasMessageContaining("401");
            assertThat(follower.with("couchdb.bearer.token", adminJwt())
                            .catchUp()
                            .documents())
                    .containsOnlyKeys("a");

            iam.inject(
                    request -> true,
                    Fault.reply(200, "{\"access_token\":\"" + adminJwt() + "\",\"expires_in\":0}", Map.of()));
            iam.always(
                    request -> true,
                    Fault.reply(200, "{\"access_token\":\"" + adminJwt() + "\",\"expires_in\":3600}", Map.of()));
            follower.with(
                            "couchdb.bearer.token",
                            "",
                            "couchdb.iam.url",
                            iam.url() + "/identity/token",
                            "couchdb.iam.api.key",
                            "key")
                    .catchUp();
            assertThat(iam.requests()).containsExactly("POST /identity/token", "POST /identity/token");

            iam.clear();
            iam.always(request -> true, Fault.reply(400, "{}", Map.of()));
            assertThatThrownBy(follower::catchUp).hasMessageContaining("IAM refused couchdb.iam.api.key");
        }
    }

    private static String adminJwt() {
        // CouchDB 3.5 requires an expiry by default.
        String claims = "{\"sub\":\"ana\",\"exp\":4102444800,\"_couchdb.roles\":[\"_admin\"]}";
        Base64.Encoder base64 = Base64.getUrlEncoder().withoutPadding();
        String signed = base64.encodeToString("{\"typ\":\"JWT\",\"alg\":\"HS256\"}".getBytes(UTF_8)) + "."
                + base64.encodeToString(claims.getBytes(UTF_8));
        return signed + "."
                + base64.encodeToString(Hashing.hmacSha256(JWT_KEY.getBytes(UTF_8))
                        .hashString(signed, UTF_8)
                        .asBytes());
    }
}
