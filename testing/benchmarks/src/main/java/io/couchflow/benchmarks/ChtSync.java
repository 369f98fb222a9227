// SPDX-License-Identifier: Apache-2.0
package io.couchflow.benchmarks;

import java.net.URI;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/** cht-sync's importer, couch2pg, with its default batch. */
final class ChtSync {
    private ChtSync() {}

    /** The seconds until PostgreSQL has every row. */
    static double load(Bench bench, Path folder, DataSet data) throws Exception {
        try (BenchmarkTarget store = new BenchmarkTarget("postgresql")) {
            Couch couch = bench.couch();
            URI url = URI.create(couch.url);
            // What it is not told of PostgreSQL, its driver takes from PGHOST and the like.
            Map<String, String> environment = Map.of(
                    "COUCHDB_HOST", url.getHost(),
                    "COUCHDB_PORT", "" + url.getPort(),
                    "COUCHDB_USER", couch.server.username(),
                    "COUCHDB_PASSWORD", couch.server.password(),
                    "COUCHDB_DBS", couch.database(data).name(),
                    "POSTGRES_SCHEMA", "public",
                    "POSTGRES_TABLE", "benchmark");
            List<String> command = List.of("node", folder.toAbsolutePath() + "/src/index.js");
            return new Program(command, environment).runUntil(store, List.of(), data.size());
        }
    }
}
