// SPDX-License-Identifier: Apache-2.0
package io.couchflow.couchbase.sink;

import io.couchflow.couchbase.connection.ConnectionSettings;
import io.couchflow.couchbase.connection.Keyspace;
import io.couchflow.settings.Validators;
import io.couchflow.sink.EnumSettings;
import io.couchflow.sink.RecordTemplate;
import io.couchflow.sink.TopicSettings;
import java.util.function.BiConsumer;
import org.apache.kafka.common.config.AbstractConfig;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.common.config.ConfigDef.Importance;
import org.apache.kafka.common.config.ConfigException;
import org.jspecify.annotations.Nullable;

/**
 * How one topic's records become documents, and where they go. Each of these settings can be given for a single
 * topic, as in {@code ttl[orders]}.
 *
 * @param collection may hold {@code ${topic}}
 */
record CouchbaseTopicSettings(
        String bucket,
        String collection,
        Format format,
        RecordTemplate id,
        @Nullable Integer flags,
        String flagsHeader,
        boolean keepsIdAndRev,
        AvroEnvelopes avro,
        ExpiryRule expiry)
        implements TopicSettings<Keyspace> {
    static final String COLLECTION = "couchbase.collection";
    static final String FORMAT = "record.format";
    static final String FLAGS = "document.flags";
    static final String FLAGS_HEADER = "document.flags.header";
    static final String KEEP_ID_AND_REV = "document.keep.id.and.rev";
    static final String AVRO_SCHEMA = "envelope.avro.schema";

    enum Format {
        DOCUMENT,
        ENVELOPE
    }

    static ConfigDef define(ConfigDef def) {
        def.define(
                        COLLECTION,
                        ConfigDef.Type.STRING,
                        "_default._default",
                        Validators.parsedBy(text -> Keyspace.of("bucket", text.replace(RecordTemplate.TOPIC, "topic"))),
                        Importance.HIGH,
                        "The collection, as `scope.collection`. `${topic}` stands for the record's topic.")
                .define(
                        FORMAT,
                        ConfigDef.Type.STRING,
                        "document",
                        EnumSettings.validator(Format.class),
                        Importance.HIGH,
                        "`document` if the value is the document, or `envelope` for `{key, data: {data, flags}}`.");
        RecordTemplate.defineId(def)
                .define(
                        FLAGS,
                        ConfigDef.Type.STRING,
                        "",
                        Validators.parsedBy(Flags::parse),
                        Importance.LOW,
                        "The flags in document format: `json`, `text`, `binary` or a number. Empty to follow the content.")
                .define(
                        FLAGS_HEADER,
                        ConfigDef.Type.STRING,
                        "",
                        new ConfigDef.NonNullValidator(),
                        Importance.LOW,
                        "A header with a record's own flags in document format.")
                .define(
                        KEEP_ID_AND_REV,
                        ConfigDef.Type.BOOLEAN,
                        false,
                        new ConfigDef.NonNullValidator(),
                        Importance.LOW,
                        "Whether documents from Couchflow's sources keep `_id`, `_rev` and `_cv`.")
                .define(
                        AVRO_SCHEMA,
                        ConfigDef.Type.STRING,
                        "",
                        Validators.parsedBy(AvroEnvelopes::new),
                        Importance.LOW,
                        "The schema of envelopes in plain Avro binary, if it is not that of Gobblin's writer.");
        return ExpiryRule.define(def);
    }

    static CouchbaseTopicSettings of(AbstractConfig config) {
        String flags = config.getString(FLAGS);
        return new CouchbaseTopicSettings(
                new ConnectionSettings(config).bucket(),
                config.getString(COLLECTION),
                EnumSettings.parse(Format.class, config.getString(FORMAT)),
                RecordTemplate.idOf(config),
                flags.isEmpty() ? null : Flags.parse(flags),
                config.getString(FLAGS_HEADER),
                config.getBoolean(KEEP_ID_AND_REV),
                new AvroEnvelopes(config.getString(AVRO_SCHEMA)),
                new ExpiryRule(config));
    }

    void check(BiConsumer<String, String> problems) {
        expiry.check(problems);
        if (format == Format.ENVELOPE && (flags != null || !flagsHeader.isEmpty())) {
            problems.accept(flags == null ? FLAGS_HEADER : FLAGS, "An envelope carries its own flags.");
        }
    }

    @Override
    public boolean destinationNamesTopic() {
        return collection.contains(RecordTemplate.TOPIC);
    }

    @Override
    public Keyspace destination(String topic) {
        try {
            return Keyspace.of(bucket, collection.replace(RecordTemplate.TOPIC, topic));
        } catch (IllegalArgumentException e) {
            throw new ConfigException(e.getMessage() + " Set " + COLLECTION + "[" + topic + "].");
        }
    }
}
