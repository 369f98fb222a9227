// SPDX-License-Identifier: Apache-2.0
package io.couchflow.benchmarks;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.hash.Hashing;
import io.couchflow.testkit.SampleDocuments;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Locale;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Documents to time something on.
 *
 * @param split the field to split them by, or an empty text
 * @param updated whether each is at its second revision
 */
record DataSet(String name, int size, String split, Supplier<Stream<String>> documents, boolean updated) {
    DataSet(String name, int size, String split, Supplier<Stream<String>> documents) {
        this(name, size, split, documents, false);
    }

    DataSet unsplit() {
        return new DataSet(name, size, "", documents, updated);
    }

    /** The same documents in one table, each with the history of one update. */
    DataSet updatedOnce() {
        String history =
                ",\"_revisions\":{\"start\":2,\"ids\":[\"" + "b".repeat(32) + "\",\"" + "a".repeat(32) + "\"]}}";
        return new DataSet(
                name + "-updated",
                size,
                "",
                () -> documents.get().map(json -> json.substring(0, json.length() - 1) + history),
                true);
    }

    static DataSet of(SampleDocuments shape, int size) {
        return new DataSet(
                shape.name().toLowerCase(Locale.ROOT),
                size,
                shape == SampleDocuments.SHOP || shape == SampleDocuments.CHT ? "type" : "",
                () -> shape.generate(size, 1));
    }

    /** The file's cities, over again if it has too few, under ids in no order. */
    static DataSet geonames(Path file, int size) throws IOException {
        JsonNode cities = new ObjectMapper().readTree(file.toFile());
        return new DataSet(
                "geonames",
                size,
                "",
                () -> IntStream.range(0, size)
                        .mapToObj(i -> ((ObjectNode) cities.get(i % cities.size()))
                                .put("_id", Hashing.murmur3_128().hashInt(i).toString())
                                .toString()));
    }

    /** Small documents of so many types. */
    static DataSet ofTypes(int types, int size) {
        return new DataSet(
                types + "types",
                size,
                "type",
                () -> IntStream.range(0, size)
                        .mapToObj(i ->
                                "{\"_id\":\"d%d\",\"type\":\"t%d\",\"name\":\"number %1$d\",\"n\":%1$d,\"tags\":[\"a\"]}"
                                        .formatted(i, i % types)));
    }

    /** Documents just under CouchDB's limit of 8 MB. */
    static DataSet large(int size) {
        return new DataSet(
                "8mb",
                size,
                "",
                () -> IntStream.range(0, size)
                        .mapToObj(
                                i -> "{\"_id\":\"d%d\",\"text\":\"%s\"}".formatted(i, "lorem ipsum ".repeat(660_000))));
    }

    @Override
    public String toString() {
        return String.format(Locale.ROOT, "%s %,d", name, size);
    }
}
