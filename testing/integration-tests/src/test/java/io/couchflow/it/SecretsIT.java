// SPDX-License-Identifier: Apache-2.0
package io.couchflow.it;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.couchflow.testkit.ConnectWorker;
import io.couchflow.testkit.CouchDb;
import io.couchflow.testkit.Database;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** No password, right or wrong, shows in the worker's log, a trace, an offset or a validation's answer. */
class SecretsIT {
    private static final String WRONG = "mistyped-secret";

    @RegisterExtension
    final Deployment deployment = new Deployment();

    private final CouchDb couch = CouchDb.shared();
    private final Database db = couch.createDatabase();
    private final String user = "reader_" + db.name();
    private final Map<String, String> source = deployment.couchDbSource(db);

    @ParameterizedTest
    @ValueSource(strings = {"setting", "url", "environment"})
    void aPasswordStaysHiddenWhileItWorksAndOnceItIsRefused(String place) {
        String password = place.equals("environment") ? System.getenv("COUCHDB_PASSWORD") : "secret-of-" + user;
        String revision = createReader(password);
        db.put("{\"_id\":\"a\"}");
        source.put("couchdb.username", user);
        source.put(
                "couchdb.password",
                place.equals("setting")
                        ? password
                        : Project.config("couchdb-source").get("couchdb.password"));
        if (place.equals("url")) {
            putInUrl(user, password);
        }
        List<Object> shown = new ArrayList<>(List.of(deployment.validate(source)));
        String name = deployment.deploy(source);
        deployment.eventually(() -> assertThat(deployment.offsets(name)).isNotEmpty());
        shown.add(deployment.offsets(name));

        couch.request("DELETE", userPath() + "?rev=" + revision, null);
        // CouchDB forgets a user a moment later.
        Awaitility.await()
                .atMost(Deployment.PATIENCE)
                .until(() -> deployment.validate(source).path("error_count").asInt() == 1);
        shown.add(deployment.validate(source));
        deployment.request("POST", name + "/tasks/0/restart", null);
        String trace = deployment.worker.awaitFailure(name);

        assertThat(trace).contains("refused the name or the password");
        assertHidden(password, shown + trace);
    }

    @ParameterizedTest
    @ValueSource(strings = {WRONG, WRONG + "/with#odd?characters"})
    void aWrongPasswordInTheUrlStaysHidden(String password) {
        putInUrl(couch.username(), password);

        JsonNode validation = deployment.validate(source);
        ConnectWorker.Response creation = deployment.request("PUT", deployment.prefix + "/config", source);

        assertThat(validation.path("error_count").asInt()).isOne();
        assertThat(creation.status()).isEqualTo(400);
        assertHidden(WRONG, validation.toString() + creation);
    }

    private void putInUrl(String name, String password) {
        source.put("couchdb.url", couch.url().replace("://", "://" + name + ":" + password + "@"));
        source.keySet().removeAll(Set.of("couchdb.username", "couchdb.password"));
    }

    private String createReader(String password) {
        couch.request("PUT", db.path() + "/_security", Map.of("members", Map.of("names", List.of(user))));
        return couch.request(
                        "PUT",
                        userPath(),
                        Map.of("type", "user", "name", user, "password", password, "roles", List.of()))
                .get("rev")
                .asText();
    }

    private String userPath() {
        return "/_users/org.couchdb.user:" + user;
    }

    private void assertHidden(String password, String answers) {
        assertThat(answers).doesNotContain(password);
        assertThat(deployment.worker.log().lines().filter(line -> line.contains(password)))
                .isEmpty();
    }
}
