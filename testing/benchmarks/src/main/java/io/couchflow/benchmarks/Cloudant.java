// SPDX-License-Identifier: Apache-2.0
package io.couchflow.benchmarks;

import java.io.IOException;
import java.util.Map;

/** Configs for IBM's Cloudant connector, at its largest batch and with our producer settings. */
final class Cloudant {
    static final String CLASS = "com.ibm.cloud.cloudant.kafka.SourceChangesConnector";

    private Cloudant() {}

    /** Its default login would call IBM's cloud. */
    static Map<String, String> source(Bench bench, DataSet data) throws IOException {
        Map<String, String> config = Cluster.shippedSettings("couchdb-source.json");
        config.putAll(Map.of(
                "connector.class",
                CLASS,
                "cloudant.auth.type",
                "couchdb_session",
                "cloudant.url",
                bench.couch().url.replaceFirst("//.*@", "//"),
                "cloudant.username",
                bench.couch().server.username(),
                "cloudant.password",
                bench.couch().server.password(),
                "cloudant.db",
                bench.couch().database(data).name(),
                "batch.size",
                "10000",
                "value.converter",
                "org.apache.kafka.connect.json.JsonConverter",
                "value.converter.schemas.enable",
                "false"));
        return config;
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
