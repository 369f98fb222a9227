// SPDX-License-Identifier: Apache-2.0
package io.couchflow.benchmarks.flatten;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.couchflow.smt.FlattenDocument;
import io.couchflow.tables.flatten.Document;
import io.couchflow.testkit.SampleDocuments;
import java.util.Arrays;
import java.util.Map;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.SchemaAndValue;
import org.apache.kafka.connect.json.JsonConverter;
import org.apache.kafka.connect.sink.SinkRecord;
import org.apache.kafka.connect.transforms.Flatten;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;

/** What a sink's task does between a topic's JSON bytes and a flat record. */
@State(Scope.Thread)
public class Flattening {
    private static final int DOCUMENTS = 2_000;

    @Param
    public SampleDocuments shape = SampleDocuments.CITIES;

    /** The broker that holds the catalog. */
    @Param("")
    public String servers = "";

    private final FlattenDocument<SinkRecord> ours = new FlattenDocument<>();
    private final JsonConverter converter = new JsonConverter();
    private final Flatten<SinkRecord> stock = new Flatten.Value<>();
    private byte[][] documents = {};
    private Object[] keys = {};
    private long offset;

    @Setup
    public void start() {
        documents =
                shape.generate(DOCUMENTS, 1).map(json -> json.getBytes(UTF_8)).toArray(byte[][]::new);
        keys = Arrays.stream(documents)
                .map(json -> Document.identify(json, null).id())
                .toArray();
        converter.configure(Map.of("schemas.enable", "false"), false);
        stock.configure(Map.of("delimiter", "_"));
        ours.configure(Map.of("catalog.bootstrap.servers", servers));
    }

    @Benchmark
    public SinkRecord flattenDocument() {
        return ours.apply(record(Schema.OPTIONAL_BYTES_SCHEMA, next()));
    }

    @Benchmark
    public SinkRecord jsonConverterAndFlatten() {
        SchemaAndValue converted = converter.toConnectData(shape.name(), next());
        return stock.apply(record(converted.schema(), converted.value()));
    }

    @TearDown
    public void stop() {
        ours.close();
        stock.close();
    }

    private byte[] next() {
        return documents[(int) (++offset % DOCUMENTS)];
    }

    private SinkRecord record(Schema schema, Object value) {
        return new SinkRecord(
                shape.name(),
                0,
                Schema.OPTIONAL_STRING_SCHEMA,
                keys[(int) (offset % DOCUMENTS)],
                schema,
                value,
                offset);
    }
}
