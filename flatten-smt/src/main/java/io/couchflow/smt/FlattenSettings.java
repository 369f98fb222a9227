// SPDX-License-Identifier: Apache-2.0
package io.couchflow.smt;

import io.couchflow.errors.InputException;
import io.couchflow.tables.TableSettings;
import io.couchflow.tables.catalog.CatalogTopic;
import io.couchflow.tables.flatten.ColumnRules;
import io.couchflow.tables.flatten.Flattener;
import io.couchflow.tables.flatten.SystemColumns;
import io.couchflow.tables.routing.Split;
import io.couchflow.tables.routing.TopicCreator;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.apache.kafka.common.config.AbstractConfig;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.common.config.ConfigDef.Importance;
import org.apache.kafka.common.config.ConfigException;
import org.jspecify.annotations.Nullable;

/**
 * The settings of {@link FlattenDocument}.
 *
 * @param catalog null if the columns are declared
 */
record FlattenSettings(
        Split split,
        boolean appendOnly,
        ColumnRules columns,
        @Nullable CatalogTopic catalog,
        KeyFormat keyFormat,
        ValueFormat valueFormat,
        Deletes deletes,
        AbstractConfig config) {
    enum ValueFormat {
        STRUCT,
        MAP,
        MESSAGE
    }

    enum Deletes {
        TOMBSTONE,
        ROW,
        KEEP
    }

    static final String KEY_FORMAT = "key.format";
    static final String VALUE_FORMAT = "value.format";
    static final String LOCK_GROUP = "schema.lock.group";
    static final String APPEND_ONLY = "split.append.only";

    static ConfigDef definition() {
        return TableSettings.defineColumns(TableSettings.defineRouting(new ConfigDef()))
                .define(
                        APPEND_ONLY,
                        ConfigDef.Type.BOOLEAN,
                        false,
                        Importance.LOW,
                        "Declares that no document is ever deleted or changes its type, so that `split.field` works"
                                + " without a Couchflow source's help.")
                .define(
                        KEY_FORMAT,
                        ConfigDef.Type.STRING,
                        "struct",
                        oneOf(KeyFormat.class),
                        Importance.MEDIUM,
                        "The key: a `struct` with the field `id`, the same with the id as bytes (`struct_bytes`), or"
                                + " the bare id as a `string` or `bytes`.")
                .define(
                        VALUE_FORMAT,
                        ConfigDef.Type.STRING,
                        "struct",
                        oneOf(ValueFormat.class),
                        Importance.MEDIUM,
                        "The value: a `struct` with every column, a schemaless `map` without the nulls, or a JSON"
                                + " `message` around the whole document.")
                .define(
                        TableSettings.DELETES,
                        ConfigDef.Type.STRING,
                        "tombstone",
                        oneOf(Deletes.class),
                        Importance.MEDIUM,
                        "A delete becomes a `tombstone`, or for an append-only target a `row` marked `_deleted`."
                                + " With `keep`, it sets `_deleted` in the document's row.")
                .define(
                        LOCK_GROUP,
                        ConfigDef.Type.STRING,
                        "",
                        Importance.LOW,
                        "A consumer group of its own, through which the tasks of a JDBC sink take turns to create and alter tables.");
    }

    static FlattenSettings parse(Map<String, ?> properties) {
        AbstractConfig config = new AbstractConfig(definition(), properties, false);
        TableSettings.checkMask(config);
        FlattenSettings settings = new FlattenSettings(
                TableSettings.split(config),
                config.getBoolean(APPEND_ONLY),
                TableSettings.columns(config),
                TableSettings.catalog(config).orElse(null),
                choice(config, KEY_FORMAT, KeyFormat.class),
                choice(config, VALUE_FORMAT, ValueFormat.class),
                choice(config, TableSettings.DELETES, Deletes.class),
                config);
        if (!config.getString(LOCK_GROUP).isEmpty()
                && (settings.catalog() == null || settings.valueFormat() != ValueFormat.STRUCT)) {
            throw new ConfigException(
                    LOCK_GROUP + " needs " + TableSettings.CATALOG_SERVERS + " and " + VALUE_FORMAT + "=struct.");
        }
        if (settings.valueFormat() == ValueFormat.MESSAGE) {
            refuseTableRules(config);
            if (!settings.columns().system().equals(SystemColumns.NONE)) {
                throw new ConfigException(
                        VALUE_FORMAT + "=message has no columns, so it takes none of " + TableSettings.SYNCED_AT + ", "
                                + TableSettings.RAW_COLUMN + " and " + TableSettings.DELETES + "=keep.");
            }
        } else if (settings.catalog() == null) {
            if (settings.columns().declarations().isEmpty()) {
                throw new ConfigException("FlattenDocument needs columns that outlive the task. Set "
                        + TableSettings.CATALOG_SERVERS + " to keep them in a catalog, or declare them in "
                        + TableSettings.COLUMNS + ".");
            }
            try {
                Flattener.ofDeclaredColumns(settings.columns()).catalog().close();
            } catch (InputException e) {
                throw new ConfigException(e.getMessage());
            }
        }
        return settings;
    }

    /** Ignoring them would publish what the user meant to leave out. */
    private static void refuseTableRules(AbstractConfig config) {
        for (String name : List.of(
                TableSettings.COLUMNS,
                TableSettings.EXCLUDE,
                TableSettings.MASK,
                TableSettings.SPLIT_FIELD,
                TableSettings.SPLIT_ID_PATTERN,
                TopicCreator.OPTIONAL_SETTINGS)) {
            if (!config.getString(name).isEmpty()) {
                throw new ConfigException(
                        VALUE_FORMAT + "=message passes each document on whole, so it does not take " + name
                                + ". Split, exclude and mask on the source, and change documents with a transform before this one.");
            }
        }
    }

    private static ConfigDef.Validator oneOf(Class<? extends Enum<?>> type) {
        return ConfigDef.CaseInsensitiveValidString.in(Arrays.stream(type.getEnumConstants())
                .map(constant -> constant.name().toLowerCase(Locale.ROOT))
                .toArray(String[]::new));
    }

    private static <E extends Enum<E>> E choice(AbstractConfig config, String name, Class<E> type) {
        return Enum.valueOf(type, config.getString(name).toUpperCase(Locale.ROOT));
    }
}
