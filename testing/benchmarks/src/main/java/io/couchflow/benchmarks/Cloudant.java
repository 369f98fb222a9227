// SPDX-License-Identifier: Apache-2.0
package io.couchflow.benchmarks;

import io.couchflow.testkit.Database;
import java.io.IOException;
import java.util.Map;

/** Configs for IBM's Cloudant connector, at its largest batch and with our producer settings. */
final class Cloudant {
    static final String CLASS = "com.ibm.cloud.cloudant.kafka.SourceChangesConnector";
    static final String SINK_CLASS = "com.ibm.cloud.cloudant.kafka.SinkConnector";

    private Cloudant() {}

    static Map<String, String> source(Bench bench, DataSet data) throws IOException {
        Map<String, String> config = Cluster.shippedSettings("couchdb-source.json");
        config.putAll(common(bench, bench.couch().database(data)));
        config.putAll(Map.of("connector.class", CLASS, "batch.size", "10000"));
        return config;
    }

    static Map<String, String> sink(Bench bench, Database db) throws IOException {
        Map<String, String> config = Cluster.shippedSettings("couchdb-sink.json");
        config.putAll(common(bench, db));
        config.putAll(Map.of("connector.class", SINK_CLASS, "batch.size", "2000"));
        return config;
    }

    /** Its default login would call IBM's cloud. */
    private static Map<String, String> common(Bench bench, Database db) {
        return Map.of(
                "cloudant.auth.type", "basic",
                "cloudant.url", bench.couch().url.replaceFirst("//.*@", "//"),
                "cloudant.username", bench.couch().server.username(),
                "cloudant.password", bench.couch().server.password(),
                "cloudant.db", db.name(),
                "value.converter", "org.apache.kafka.connect.json.JsonConverter",
                "value.converter.schemas.enable", "false");
    }

    /** With the transforms that its manual gives for a SQL sink. */
    static Map<String, String> flattening(Bench bench, DataSet data) throws IOException {
        Map<String, String> config = source(bench, data);
        config.putAll(Map.of(
                "transforms", "arrays,objects,struct",
                "transforms.arrays.type", "com.ibm.cloud.cloudant.kafka.transforms.ArrayFlatten",
                "transforms.arrays.delimiter", "_",
                "transforms.objects.type", "org.apache.kafka.connect.transforms.Flatten$Value",
                "transforms.objects.delimiter", "_",
                "transforms.struct.type", "com.ibm.cloud.cloudant.kafka.transforms.MapToStruct"));
        return config;
    }
}
