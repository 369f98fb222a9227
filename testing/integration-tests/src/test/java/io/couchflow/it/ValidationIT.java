// SPDX-License-Identifier: Apache-2.0
package io.couchflow.it;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.couchflow.testkit.CouchDb;
import io.couchflow.testkit.Database;
import java.util.HashMap;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ValidationIT {
    private static final Database DB = CouchDb.shared().createDatabase();

    @RegisterExtension
    final Deployment deployment = new Deployment();

    private final Map<String, String> source = deployment.couchDbSource(DB);

    @Test
    void theShippedSourceIsValid() {
        assertThat(deployment.validate(source).path("error_count").asInt(-1)).isZero();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            couchdb.url             | localhost               | http://
            couchdb.password        | wrong                   | refused the name or the password
            couchdb.databases       | missing                 | "missing" does not exist
            couchdb.databases       | Shop                    | lower case
            couchdb.databases.regex | (                       | not a regular expression
            couchdb.selector        | {"a":                   | JSON
            couchdb.selector        | {"a":{"$nonsense":1}}   | $nonsense
            couchdb.view            | missing/view            | missing
            couchdb.since           | yesterday               | beginning, now
            heartbeat.interval      | 10                      | unit
            topic.prefix            | a b                     | ASCII letters
            topic.optional.settings | retention.ms            | name=value
            catalog.bootstrap.servers | 127.0.0.1             | Cannot use the catalog
            """)
    void aMistakeIsReportedOnItsOwnKey(String key, String value, String cause) {
        source.put(key, value);

        assertThat(errors())
                .containsOnlyKeys(key)
                .extractingByKey(key)
                .asString()
                .contains(cause);
    }

    @Test
    void aUrlThatNamesADatabaseIsReportedOnTheUrl() {
        source.put("couchdb.url", CouchDb.shared().url() + DB.path());

        assertThat(errors())
                .containsOnlyKeys("couchdb.url")
                .extractingByKey("couchdb.url")
                .asString()
                .contains("without a database");
    }

    @Test
    void aSplitWithoutACatalogNamesTheMissingSetting() {
        source.remove("catalog.bootstrap.servers");

        assertThat(errors().values()).singleElement().asString().contains("Set catalog.bootstrap.servers");
    }

    @Test
    void aMistakeInATransformsSettingIsReportedOnItsOwnKey() {
        deployment.flattenAtSource(source);
        source.put("transforms.flatten.split.id.pattern", "(");

        assertThat(errors()).containsKey("transforms.flatten.split.id.pattern");
    }

    private Map<String, String> errors() {
        Map<String, String> errors = new HashMap<>();
        for (JsonNode config : deployment.validate(source).path("configs")) {
            JsonNode value = config.path("value");
            value.path("errors")
                    .forEach(error -> errors.merge(value.get("name").asText(), error.asText(), String::concat));
        }
        return errors;
    }
}
