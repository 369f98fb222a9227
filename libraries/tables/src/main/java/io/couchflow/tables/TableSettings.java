// SPDX-License-Identifier: Apache-2.0
package io.couchflow.tables;

import static io.couchflow.settings.Validators.parsedBy;

import io.couchflow.errors.SettingsException;
import io.couchflow.json.FieldPath;
import io.couchflow.settings.Validators;
import io.couchflow.tables.catalog.CatalogTopic;
import io.couchflow.tables.flatten.ColumnRules;
import io.couchflow.tables.flatten.Redactor;
import io.couchflow.tables.flatten.SystemColumns;
import io.couchflow.tables.routing.Split;
import io.couchflow.tables.routing.TopicCreator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Pattern;
import org.apache.kafka.common.config.AbstractConfig;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.common.config.ConfigDef.Importance;
import org.apache.kafka.common.config.ConfigException;

/** The settings that decide tables and columns. The sources, the transform and the command share them. */
public final class TableSettings {
    public static final String SPLIT_FIELD = "split.field";
    public static final String SPLIT_ID_PATTERN = "split.id.pattern";
    public static final String CATALOG_SERVERS = "catalog.bootstrap.servers";
    public static final String CATALOG_TOPIC = "catalog.topic";
    public static final String COLUMNS = "columns";
    public static final String EXCLUDE = "exclude";
    public static final String MASK = "mask";
    public static final String MASK_KEY = "mask.key";
    /** The environment variable that holds the key. */
    public static final String MASK_KEY_VARIABLE = "COUCHFLOW_MASK_KEY";

    public static final String MAX_COLUMNS = "max.columns";
    public static final String ASCII_NAMES = "ascii.names";
    public static final String SYNCED_AT = "synced.at";
    public static final String RAW_COLUMN = "raw.column";
    public static final String DELETES = "deletes";
    public static final String SHARED_TOPIC = "topic.shared";

    private TableSettings() {}

    public static ConfigDef defineRouting(ConfigDef def) {
        def.define(
                        SPLIT_FIELD,
                        ConfigDef.Type.STRING,
                        "",
                        parsedBy(text -> FieldPath.parseAll(text, FieldPath::parse)),
                        Importance.HIGH,
                        "The path of the field whose value picks a document's table, such as `type`."
                                + " Of several, with commas between them, the first that has a value picks it.")
                .define(
                        SPLIT_ID_PATTERN,
                        ConfigDef.Type.STRING,
                        "",
                        parsedBy(Pattern::compile),
                        Importance.MEDIUM,
                        "A regular expression whose first group in the id picks the table, such as `^([^:]+):`.")
                .define(
                        CATALOG_SERVERS,
                        ConfigDef.Type.STRING,
                        "",
                        Importance.HIGH,
                        "The brokers that keep the catalog. Other `catalog.*` settings go to its Kafka clients.")
                .define(
                        CATALOG_TOPIC,
                        ConfigDef.Type.STRING,
                        CatalogTopic.DEFAULT_NAME,
                        Validators.required(name -> {}),
                        Importance.LOW,
                        "The catalog's topic. It is created if it is missing.")
                .define(
                        TopicCreator.OPTIONAL_SETTINGS,
                        ConfigDef.Type.STRING,
                        "",
                        parsedBy(TopicCreator::parse),
                        Importance.LOW,
                        "Settings that a source's new topics get if the brokers allow them, as `name=value` with commas"
                                + " between them.");
        return defineRedaction(def);
    }

    public static ConfigDef defineColumns(ConfigDef def) {
        return defineRedaction(def)
                .define(
                        COLUMNS,
                        ConfigDef.Type.STRING,
                        "",
                        parsedBy(ColumnRules::parseDeclarations),
                        Importance.MEDIUM,
                        "Declared columns, as `path:type` or `path:type:name` with commas between them.")
                .define(
                        MAX_COLUMNS,
                        ConfigDef.Type.INT,
                        ColumnRules.DEFAULT_LIMIT,
                        new Validators.Range(0, 1500),
                        Importance.LOW,
                        "How many columns a table's fields may take. Further values go to `_extra`.")
                .define(
                        ASCII_NAMES,
                        ConfigDef.Type.BOOLEAN,
                        false,
                        Importance.LOW,
                        "Spells the names of columns in ASCII, as Avro and BigQuery need.")
                .define(
                        SYNCED_AT,
                        ConfigDef.Type.BOOLEAN,
                        false,
                        Importance.MEDIUM,
                        "Adds the column `_synced_at`, the time at which a row was last written.")
                .define(
                        RAW_COLUMN,
                        ConfigDef.Type.STRING,
                        "",
                        parsedBy(SystemColumns::parseName),
                        Importance.MEDIUM,
                        "The name of a column for the whole document, such as `doc`.");
    }

    /** Both groups need these, since a masked value must not name a table either. */
    private static ConfigDef defineRedaction(ConfigDef def) {
        return def.names().contains(EXCLUDE)
                ? def
                : def.define(
                                EXCLUDE,
                                ConfigDef.Type.STRING,
                                "",
                                parsedBy(text -> FieldPath.parseAll(text, FieldPath::parsePattern)),
                                Importance.MEDIUM,
                                "Paths to leave out, with commas between them. A key may hold one `*`, and `**` is any depth.")
                        .define(
                                MASK,
                                ConfigDef.Type.STRING,
                                "",
                                parsedBy(Redactor::parseMasks),
                                Importance.MEDIUM,
                                "Paths, written as for `exclude`, whose values are replaced by their keyed hashes.")
                        .define(
                                MASK_KEY,
                                ConfigDef.Type.PASSWORD,
                                "",
                                parsedBy(key -> {}),
                                Importance.MEDIUM,
                                "The secret key of `mask`, for HMAC-SHA256.");
    }

    public static Redactor redactor(AbstractConfig config) {
        return new Redactor(
                FieldPath.parseAll(config.getString(EXCLUDE), FieldPath::parsePattern),
                Redactor.parseMasks(config.getString(MASK)),
                config.getPassword(MASK_KEY).value());
    }

    /** For a plugin, which must have both of the two settings or neither. */
    public static void checkMask(AbstractConfig config) {
        if (redactor(config).hasMasks() == config.getPassword(MASK_KEY).value().isEmpty()) {
            throw new ConfigException("Set " + MASK + " and " + MASK_KEY + " together.");
        }
        if (isKeyAReference(config)) {
            throw new ConfigException(
                    MASK_KEY + " refers to a secret that this worker does not have. Set it on every worker.");
        }
    }

    /** For the command and the Java API, whose key may come from an environment that other copies share. */
    public static void requireMaskKey(AbstractConfig config) {
        redactor(config).requireKey();
        if (redactor(config).hasMasks() && isKeyAReference(config)) {
            throw new SettingsException(
                    MASK_KEY + " is a reference, which only a worker or a configuration file fills in."
                            + " Give the key itself in " + MASK_KEY_VARIABLE + ".");
        }
    }

    /** A reference that nothing has resolved would be a key that anyone could guess. */
    private static boolean isKeyAReference(AbstractConfig config) {
        return config.getPassword(MASK_KEY).value().matches("\\$\\{.*}");
    }

    public static Split split(AbstractConfig config) {
        List<FieldPath> fields = FieldPath.parseAll(config.getString(SPLIT_FIELD), FieldPath::parse);
        String pattern = config.getString(SPLIT_ID_PATTERN);
        if (!fields.isEmpty() && !pattern.isEmpty()) {
            throw new ConfigException("Set " + SPLIT_FIELD + " or " + SPLIT_ID_PATTERN + ", not both.");
        }
        if (!pattern.isEmpty()) {
            return new Split.ByIdPattern(Pattern.compile(pattern));
        }
        return fields.isEmpty() ? Split.NONE : new Split.ByField(fields, redactor(config));
    }

    public static Optional<CatalogTopic> catalog(AbstractConfig config) {
        Map<String, Object> client = new HashMap<>(config.originalsWithPrefix("catalog."));
        client.remove("topic");
        return config.getString(CATALOG_SERVERS).isEmpty()
                ? Optional.empty()
                : Optional.of(new CatalogTopic(config.getString(CATALOG_TOPIC), client));
    }

    public static ColumnRules columns(AbstractConfig config) {
        return new ColumnRules(
                ColumnRules.parseDeclarations(config.getString(COLUMNS)),
                redactor(config),
                config.getInt(MAX_COLUMNS),
                config.getBoolean(ASCII_NAMES),
                SystemColumns.of(
                        config.getBoolean(SYNCED_AT),
                        keepsDeleted(config),
                        config.getString(RAW_COLUMN),
                        !Objects.toString(config.values().get(SHARED_TOPIC), "").isEmpty()));
    }

    /** Each of those that take {@link #DELETES} defines it, since their choices differ. */
    public static boolean keepsDeleted(AbstractConfig config) {
        return "keep".equalsIgnoreCase(String.valueOf(config.values().get(DELETES)));
    }
}
