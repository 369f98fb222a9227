// SPDX-License-Identifier: Apache-2.0
package io.couchflow.benchmarks;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.couchflow.testkit.Database;
import io.couchflow.testkit.Elasticsearch;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.FutureTask;

/** The command into Elasticsearch, against curl posting ready bulk bodies while another curl drains the feed. */
final class ElasticsearchBenchmark implements Benchmark {
    private static final int DOCUMENTS_PER_BULK = 2000;

    private final ObjectMapper mapper = new ObjectMapper();

    @Override
    public void run(Bench bench) throws Exception {
        Elasticsearch server = Elasticsearch.shared();
        for (DataSet data : bench.allDataSets()) {
            Database database = bench.couch().database(data);
            List<String> arguments = CommandBenchmarks.arguments(bench, database, data, "--output", server.url());
            Program ours = Program.couchflow();
            try (BenchmarkTarget scratch = new BenchmarkTarget("sqlite")) {
                // Warms the server, and leaves the indices whose mappings and documents the baseline posts again.
                CommandBenchmarks.copy(ours, scratch, arguments, data.size());
                JsonNode indices = server.request("GET", "/benchmark*/_mapping", null);
                List<String> posts = writeBulks(server, scratch.folder);
                Bench.Timed baseline = () -> {
                    dropIndices(server);
                    indices.properties()
                            .forEach(index -> server.request("PUT", "/" + index.getKey(), index.getValue()));
                    long start = System.nanoTime();
                    FutureTask<Double> posting = new FutureTask<>(() -> Drain.curl(posts));
                    new Thread(posting).start();
                    Drain.curl(List.of(bench.couch().url(database, Drain.DOCUMENTS)));
                    posting.get();
                    return Bench.secondsSince(start);
                };
                bench.inRounds(() -> bench.compare("elasticsearch " + data, baseline, ours, () -> {
                    dropIndices(server);
                    return CommandBenchmarks.copy(ours, scratch, arguments, data.size());
                }));
                dropIndices(server);
            }
        }
    }

    /** Returns curl's arguments. */
    private List<String> writeBulks(Elasticsearch server, Path folder) throws IOException {
        server.request("POST", "/_refresh", null);
        List<String> posts = new ArrayList<>();
        JsonNode page = server.request(
                "POST", "/benchmark*/_search?scroll=5m", Map.of("size", DOCUMENTS_PER_BULK, "sort", "_doc"));
        while (!page.at("/hits/hits").isEmpty()) {
            List<String> lines = new ArrayList<>();
            for (JsonNode hit : page.at("/hits/hits")) {
                lines.add(mapper.writeValueAsString(
                        Map.of("index", Map.of("_index", hit.get("_index"), "_id", hit.get("_id")))));
                lines.add(hit.get("_source").toString());
            }
            Path file = Files.write(folder.resolve("bulk" + posts.size()), lines);
            posts.addAll(List.of(
                    "--next",
                    "--silent",
                    "--fail",
                    // A node with a full heap answers 429.
                    "--retry",
                    "5",
                    "--header",
                    "Content-Type: application/x-ndjson",
                    "--data-binary",
                    "@" + file,
                    server.url() + "/_bulk?filter_path=errors"));
            page = server.request(
                    "POST", "/_search/scroll", Map.of("scroll", "5m", "scroll_id", page.get("_scroll_id")));
        }
        server.request("DELETE", "/_search/scroll/_all", null);
        return posts.subList(1, posts.size());
    }

    private static void dropIndices(Elasticsearch server) {
        server.request("GET", "/_alias", null)
                .fieldNames()
                .forEachRemaining(index -> server.request("DELETE", "/" + index, null));
    }
}
