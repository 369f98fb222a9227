// SPDX-License-Identifier: Apache-2.0
package io.couchflow.tables;

import static io.couchflow.settings.Validators.parsedBy;

import io.couchflow.json.FieldPath;
import io.couchflow.settings.Validators;
import io.couchflow.tables.catalog.CatalogTopic;
import io.couchflow.tables.flatten.ColumnRules;
import io.couchflow.tables.routing.Split;
import io.couchflow.tables.routing.TopicCreator;
import java.util.HashMap;
import java.util.Map;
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
    public static final String MAX_COLUMNS = "max.columns";
    public static final String ASCII_NAMES = "ascii.names";

    private TableSettings() {}

    public static ConfigDef defineRouting(ConfigDef def) {
        return def.define(
                        SPLIT_FIELD,
                        ConfigDef.Type.STRING,
                        "",
                        parsedBy(FieldPath::parse),
                        Importance.HIGH,
                        "The path of the field whose value picks a document's table, such as `type`.")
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
    }

    public static ConfigDef defineColumns(ConfigDef def) {
        return def.define(
                        COLUMNS,
                        ConfigDef.Type.STRING,
                        "",
                        parsedBy(ColumnRules::parseDeclarations),
                        Importance.MEDIUM,
                        "Declared columns, as `path:type` or `path:type:name` with commas between them.")
                .define(
                        EXCLUDE,
                        ConfigDef.Type.STRING,
                        "",
                        parsedBy(ColumnRules::parseExclusions),
                        Importance.MEDIUM,
                        "Paths to leave out, with commas between them. A key may hold one `*`.")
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
                        "Spells the names of columns in ASCII, as Avro and BigQuery need.");
    }

    public static Split split(AbstractConfig config) {
        String field = config.getString(SPLIT_FIELD);
        String pattern = config.getString(SPLIT_ID_PATTERN);
        if (!field.isEmpty() && !pattern.isEmpty()) {
            throw new ConfigException("Set " + SPLIT_FIELD + " or " + SPLIT_ID_PATTERN + ", not both.");
        }
        if (!pattern.isEmpty()) {
            return new Split.ByIdPattern(Pattern.compile(pattern));
        }
        return field.isEmpty() ? Split.NONE : new Split.ByField(FieldPath.parse(field));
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
                ColumnRules.parseExclusions(config.getString(EXCLUDE)),
                config.getInt(MAX_COLUMNS),
                config.getBoolean(ASCII_NAMES));
    }
}
