// SPDX-License-Identifier: Apache-2.0
package io.couchflow.couchbase.sink;

import static io.couchflow.testkit.SinkTaskDriver.properties;
import static org.assertj.core.api.Assertions.assertThat;

import io.couchflow.testkit.MockCouchbase;
import java.util.Map;
import java.util.stream.Collectors;
import org.apache.kafka.common.config.ConfigValue;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ValidationTest {
    @AutoClose
    private static final MockCouchbase MOCK = MockCouchbase.start();

    @Test
    void settingsPassAsPeopleTypeThem() {
        assertThat(problems(
                        "ttl= 2D ",
                        "ttl.origin.field= header.time",
                        "ttl.origin.unit=Seconds",
                        "write.mode=UPSERT",
                        "couchbase.durability=persistToMajority",
                        "failure.allowance=0.5 %",
                        "couchbase.collection=app.${topic}"))
                .isEmpty();
    }

    @ParameterizedTest
    @CsvSource({
        "couchbase.password=wrong, couchbase.password, refused the login",
        "couchbase.bucket[orders]=other, couchbase.bucket[orders], does not exist",
        "couchbase.collection=a.b, couchbase.collection, no collections",
        "couchbase.collection=a.b.c, couchbase.collection, scope.collection",
        "ttl=30, ttl, its unit",
        "ttl=0s, ttl, give none",
        "ttl=36500d, ttl, 2106",
        "ttl[orders]=soon, ttl[orders], not a duration",
        "'ttl[orders, users]=1d', 'ttl[orders, users]', one topic",
        "ttl[orders.*]=1d, ttl[orders.*], one topic",
        "ttl.field=${value.life}, ttl.field, just the keys",
        "ttl.field=$.life, ttl.field, just the keys",
        "ttl.origin.field=/header/time, ttl.origin.field, just the keys",
        "ttl.origin.field=time, ttl, needs a duration",
        "ttl.origin.unit=1568240399000, ttl.origin.unit, milliseconds",
        "document.id=${/id}, document.id, placeholders",
        "document.id=${key, document.id, placeholders",
        "document.id=id, document.id, same id",
        "envelope.avro.schema={, envelope.avro.schema, not an Avro schema",
        "write.mode[orders]=insert, write.mode[orders], single topic",
        "failure.allowance=20, failure.allowance, 20%"
    })
    void aProblemIsReportedOnItsSetting(String setting, String name, String words) {
        Map<String, String> problems = problems(setting);
        assertThat(problems).containsOnlyKeys(name);
        assertThat(problems.get(name)).contains(words);
    }

    @Test
    void aTopicInAnotherLetterCaseIsRefused() {
        assertThat(problems("topics=users , orders", "ttl[orders]=1d", "ttl[Users]=1d"))
                .containsOnlyKeys("ttl[Users]");
    }

    private static Map<String, String> problems(String... settings) {
        Map<String, String> patient = properties(MOCK.settings(), "couchbase.timeout=60s");
        return new CouchbaseSinkConnector()
                .validate(properties(patient, settings)).configValues().stream()
                        .filter(value -> !value.errorMessages().isEmpty())
                        .collect(Collectors.toMap(ConfigValue::name, value -> String.join(" ", value.errorMessages())));
    }
}
