// SPDX-License-Identifier: Apache-2.0
package io.couchflow.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ConfigIT {
    private static final String POSTGRESQL = "postgresql://postgres:hunter2@postgres/postgres";

    @TempDir
    Path folder;

    @Test
    void theShippedPipelineGivesTheShippedPayloads() throws IOException {
        JsonNode payloads = config("--url http://admin:hunter2@couchdb:5984/ --db shop --split type -o " + POSTGRESQL);

        assertThat(payloads.findValuesAsText("name")).containsExactly("shop-source", "shop-postgresql");
        assertThat(payloads.at("/0/config")).isEqualTo(shipped("couchdb-source"));
        assertThat(payloads.at("/1/config"))
                .isEqualTo(shipped("postgresql-sink").put("topics.regex", "couch_shop(_.*)?"));
    }

    @Test
    void twoSinkTasksGiveTheShippedParallelSinkAndFourPartitions() throws IOException {
        JsonNode payloads = config("--db shop --sink-tasks 2 -o " + POSTGRESQL);

        assertThat(payloads.at("/0/config/topic.creation.default.partitions").asText())
                .isEqualTo("4");
        assertThat(payloads.at("/1/config"))
                .isEqualTo(shipped("postgresql-parallel-sink")
                        .put("topics.regex", "couch_shop")
                        .put("transforms.flatten.schema.lock.group", "couchflow-lock-shop-postgresql"));
    }

    @Test
    void theTemplatesExamplesAreNotKept() throws IOException {
        JsonNode source = config("--sync-gateway --db a.b.c --channels red").at("/0/config");

        assertThat(source.propertyStream().filter(setting -> setting.getKey().matches("(syncgateway|split).*")))
                .map(Object::toString)
                .containsExactlyInAnyOrder(
                        "syncgateway.url=\"http://localhost:4984\"",
                        "syncgateway.keyspaces=\"a.b.c\"",
                        "syncgateway.channels=\"red\"");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            --set couchdb.iam.api.key=hunter2            | /0/config/couchdb.iam.api.key | ${env:COUCHDB_IAM_API_KEY}
            --set couchdb.bearer.token=${file:/s:t}      | /0/config/couchdb.bearer.token | ${file:/s:t}
            --set couchdb.username=a --set couchdb.password=hunter2 | /0/config/couchdb.password | ${env:COUCHDB_PASSWORD}
            --sync-gateway --url http://a:hunter2@gw     | /0/config/syncgateway.password | ${env:SYNC_GATEWAY_PASSWORD}
            --set catalog.sasl.jaas.config=hunter2       | /1/config/transforms.flatten.catalog.sasl.jaas.config | ${env:CATALOG_SASL_JAAS_CONFIG}
            -o mysql://u@h/d?password2=hunter2           | /1/config/connection.url | jdbc:mysql://h:3306/d?rewriteBatchedStatements=true&password2=${env:PASSWORD2}
            --mask **.phone --set mask.key=hunter2       | /0/config/mask.key | ${env:COUCHFLOW_MASK_KEY}
            --mask **.phone                              | /0/config/mask | **.phone
            --mask **.phone                              | /1/config/transforms.flatten.mask | ''
            --mask **.phone -t SCRIPT                    | /0/config/transforms.route.mask | **.phone
            --mask **.phone -t SCRIPT                    | /1/config/transforms.flatten.mask | ''
            --split type -t SCRIPT                       | /0/config/transforms.route.split.field | type
            --mask **.phone -t SCRIPT                    | /0/config/mask | ''
            --sink-tasks 3 -o mysql://u@h/d              | /1/config/transforms.flatten.schema.lock.group | couchflow-lock-shop-mysql
            --sink-tasks 3 -o http://es:9200             | /1/config/transforms.flatten.schema.lock.group | ''
            --sink-tasks 3 -o http://es:9200 --split a -t SCRIPT | /0/config/transforms.route.topic.creation.default.partitions | 6
            --split form --split type                    | /0/config/split.field | form,type
            --set exclude=basket                         | /0/config/exclude | basket
            --set exclude=basket                         | /1/config/transforms.flatten.exclude | basket
            -o postgres://h/d?password=hunter2&sslmode=require&sslpassword=hunter2 | /1/config/connection.url | jdbc:postgresql://h:5432/d?sslmode=require&sslpassword=${env:SSLPASSWORD}
            -o mysql://u:hunter2@h/d?ssl=true            | /1/config/connection.url | jdbc:mysql://h:3306/d?rewriteBatchedStatements=true&sslMode=VERIFY_IDENTITY
            -o https://elastic:hunter2@es:9200           | /1/config/connection.password | ${env:ELASTICSEARCH_PASSWORD}
            -o postgres://h/d?password=${file:/s:pw}     | /1/config/connection.password | ${file:/s:pw}
            -o /data/shop.sqlite                         | /1/config/connection.url | jdbc:sqlite:file:///data/shop.sqlite?journal_mode=WAL&date_class=TEXT
            """)
    void aSettingGoesWhereItBelongsAndASecretBecomesAReference(String options, String place, String value)
            throws IOException {
        assertThat(config("--db shop " + options).at(place).asText()).isEqualTo(value);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            --db shop                              | couch_shop        | couch_shop_archive
            --db shop,crm --name all --split type  | couch_crm_lead    | couch_shopping
            --db a-b --split type                  | couch_a-b_user    | couch_ab_user
            --db a-b --split type -t SCRIPT        | couch_a-b_user    | couch_ab_user
            --sync-gateway --db a.b.c              | couch_a.b.c       | couch_axbxc
            --db-regex t.* --name all              | couch_t1          | couchflow-heartbeats
            --db-regex t.* --name all --set topic.prefix=T-1. --split type -t SCRIPT | T-1.t1_user | couch_t1
            --db a,b --name all --set topic.shared=both | couch_both   | couch_a
            """)
    void theSinkReadsItsOwnPipelinesTopics(String options, String own, String foreign) throws IOException {
        String regex = config(options).at("/1/config/topics.regex").asText();

        assertThat(own).matches(regex);
        assertThat(foreign).doesNotMatch(regex);
    }

    @Test
    void spacesAroundASettingDoNotHideTheTopicsFromTheSink() throws IOException {
        Run run = Run.of("config", "--bootstrap-server", "k:1", "--db", "shop", "--set", "topic.prefix = own_ ");

        assertThat(new ObjectMapper()
                        .readTree(run.out())
                        .at("/1/config/topics.regex")
                        .asText())
                .isEqualTo("own_shop");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            --db shop                 | script
            --db shop --split type    | script,route
            --db shop --set exclude=a | script,route
            """)
    void aScriptLeavesTheTopicsRaw(String options, String transforms) throws IOException {
        JsonNode payloads = config(options + " -t SCRIPT -o " + POSTGRESQL);

        assertThat(payloads.findValuesAsText("transforms")).containsExactly(transforms, "flatten");
        assertThat(payloads.at("/0/config/transforms.script.script").asText()).isEqualTo("doc => doc\n");
        assertThat(payloads.findValuesAsText("value.converter")).allMatch(name -> name.endsWith("ByteArrayConverter"));
    }

    @Test
    void strimziGetsItsOwnResources() throws IOException {
        JsonNode source = config("--db shop --strimzi main").at("/items/0");

        assertThat(source.at("/metadata/labels").path("strimzi.io/cluster").asText())
                .isEqualTo("main");
        assertThat(source.at("/spec/class").asText()).endsWith("CouchDbSourceConnector");
        assertThat(source.at("/spec/tasksMax").intValue()).isOne();
        assertThat(source.at("/spec/config").has("connector.class")).isFalse();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            config --db shop                                       | --bootstrap-servers
            config --db a --bootstrap-servers k:1 --sink-tasks 0   | from 1 to
            config --db a --bootstrap-servers k:1 --sink-tasks 2   | one writer
            config --db a,b --bootstrap-servers k:1                | --name
            config --db a_b --bootstrap-servers k:1 --strimzi main | --name
            """)
    void aMistakeIsNamed(String arguments, String cause) {
        Run.of(arguments.split(" ", -1)).failedWith(cause);
    }

    private JsonNode config(String options) throws IOException {
        Path script = Files.writeString(folder.resolve("script.js"), "doc => doc\n");
        Run run = Run.of(Stream.of(("config --bootstrap-servers kafka:9092 " + options).split(" "))
                .map(word -> word.equals("SCRIPT") ? script.toString() : word)
                .toArray(String[]::new));
        run.succeeded();
        assertThat(run.out() + run.err()).doesNotContain("hunter2");
        return new ObjectMapper().readTree(run.out());
    }

    private static ObjectNode shipped(String name) throws IOException {
        return new ObjectMapper()
                .readTree(new File("../config/" + name + ".json"))
                .withObject("/config");
    }
}
