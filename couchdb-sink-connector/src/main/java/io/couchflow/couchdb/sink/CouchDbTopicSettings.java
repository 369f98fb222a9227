// SPDX-License-Identifier: Apache-2.0
package io.couchflow.couchdb.sink;

import io.couchflow.couchdb.connection.CouchDbConnectionSettings;
import io.couchflow.settings.Validators;
import io.couchflow.sink.EnumSettings;
import io.couchflow.sink.RecordTemplate;
import io.couchflow.sink.TopicSettings;
import java.util.regex.Matcher;
import org.apache.kafka.common.config.AbstractConfig;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.common.config.ConfigDef.Importance;

/**
 * How one topic's records become documents, and where they go. Each of these settings can be given for a single topic,
 * as in {@code write.mode[orders]}.
 *
 * @param databaseText the setting that {@code database} was parsed from
 */
record CouchDbTopicSettings(
        String databaseText,
        RecordTemplate database,
        boolean createsDatabase,
        RecordTemplate id,
        Mode mode,
        KeepAttachments keepAttachments,
        boolean writesDesignDocs,
        boolean roundsNumbers)
        implements TopicSettings<String> {
    static final String DATABASE = "couchdb.database";
    static final String CREATE_DATABASE = "couchdb.database.create";
    static final String MODE = "write.mode";
    static final String DESIGN_DOCS = "write.design.docs";
    static final String KEEP_ATTACHMENTS = "document.keep.attachments";
    static final String ROUND_NUMBERS = "document.round.numbers";

    enum Mode {
        REPLACE,
        MERGE,
        INSERT
    }

    enum KeepAttachments {
        AUTO,
        TRUE,
        FALSE
    }

    static ConfigDef define(ConfigDef def) {
        def.define(
                        DATABASE,
                        ConfigDef.Type.STRING,
                        ConfigDef.NO_DEFAULT_VALUE,
                        Validators.required(CouchDbTopicSettings::parseDatabase),
                        Importance.HIGH,
                        "The database. It may hold the placeholders of `document.id`, as in `${topic}` or `user-${headers.user}`.")
                .define(
                        CREATE_DATABASE,
                        ConfigDef.Type.BOOLEAN,
                        false,
                        new ConfigDef.NonNullValidator(),
                        Importance.MEDIUM,
                        "Creates a database that is missing. The user must be a server admin.");
        return RecordTemplate.defineId(def)
                .define(
                        MODE,
                        ConfigDef.Type.STRING,
                        "replace",
                        EnumSettings.validator(Mode.class),
                        Importance.HIGH,
                        "`replace` the stored document, `merge` the record into it, or `insert` and refuse an id that has another body.")
                .define(
                        DESIGN_DOCS,
                        ConfigDef.Type.BOOLEAN,
                        false,
                        new ConfigDef.NonNullValidator(),
                        Importance.LOW,
                        "Lets records write and delete design documents, which are code that the server runs.")
                .define(
                        KEEP_ATTACHMENTS,
                        ConfigDef.Type.STRING,
                        "auto",
                        EnumSettings.validator(KeepAttachments.class),
                        Importance.LOW,
                        "Whether stored attachments that a record does not mention stay: `true`, `false`, or `auto` for yes, unless a whole document from Couchflow's sources replaces them.")
                .define(
                        ROUND_NUMBERS,
                        ConfigDef.Type.BOOLEAN,
                        false,
                        new ConfigDef.NonNullValidator(),
                        Importance.LOW,
                        "Lets CouchDB round a fraction that has more digits than a double. Otherwise its record is refused.");
    }

    static CouchDbTopicSettings of(AbstractConfig config) {
        return new CouchDbTopicSettings(
                config.getString(DATABASE),
                parseDatabase(config.getString(DATABASE)),
                config.getBoolean(CREATE_DATABASE),
                RecordTemplate.idOf(config),
                EnumSettings.parse(Mode.class, config.getString(MODE)),
                EnumSettings.parse(KeepAttachments.class, config.getString(KEEP_ATTACHMENTS)),
                config.getBoolean(DESIGN_DOCS),
                config.getBoolean(ROUND_NUMBERS));
    }

    /** The database's name, unless records choose it. Then the other placeholders are left in. */
    @Override
    public String destination(String topic) {
        return databaseText.replaceAll("\\$\\{\\s*topic\\s*}", Matcher.quoteReplacement(topic));
    }

    @Override
    public boolean destinationNamesTopic() {
        return database.placeholders().contains("topic");
    }

    boolean recordsChooseDatabase() {
        return database.placeholders().size() > (destinationNamesTopic() ? 1 : 0);
    }

    private static RecordTemplate parseDatabase(String text) {
        RecordTemplate template = new RecordTemplate(DATABASE, "database", text);
        CouchDbConnectionSettings.problemWithName(text.replaceAll("\\$\\{[^}]*}", "x"))
                .ifPresent(problem -> {
                    throw new IllegalArgumentException(problem);
                });
        return template;
    }
}
