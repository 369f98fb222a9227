// SPDX-License-Identifier: Apache-2.0
package io.couchflow.cli.options;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import com.google.common.collect.ImmutableMap;
import io.couchflow.copy.OptionNames;
import io.couchflow.couchbase.source.GatewaySettings;
import io.couchflow.couchdb.CouchDbSettings;
import io.couchflow.tables.TableSettings;
import java.util.Optional;
import java.util.regex.Pattern;

/** The flags that stand for settings and for the Java API's options, which is what the libraries' messages name. */
public final class FlagNames {
    private static final ImmutableMap<String, String> BY_NAME = ImmutableMap.<String, String>builder()
            .put(CouchDbSettings.URL, "--url")
            .put(GatewaySettings.URL, "--url")
            .put(CouchDbSettings.DATABASES, "--db")
            .put(GatewaySettings.KEYSPACES, "--db")
            .put(CouchDbSettings.DATABASES_REGEX, "--db-regex")
            .put(TableSettings.SPLIT_FIELD, "--split")
            .put(TableSettings.MASK_KEY, TableSettings.MASK_KEY_VARIABLE)
            .put(CouchDbSettings.SELECTOR, "--query")
            .put(CouchDbSettings.VIEW, "--view")
            .put(GatewaySettings.CHANNELS, "--channels")
            .put(TableSettings.SHARED_TOPIC, "--into")
            .put(TableSettings.SYNCED_AT, "--synced-at")
            .put(TableSettings.RAW_COLUMN, "--raw")
            .put(OptionNames.OUTPUT, "--output")
            .put(OptionNames.TRANSFORM, "--transform")
            .put(OptionNames.METASCHEMA, "--metaschema")
            .put(OptionNames.RESET, "--reset")
            .put(OptionNames.CATALOG, "--catalog-servers")
            .put(TableSettings.CATALOG_SERVERS, "--catalog-servers")
            .put(TableSettings.CATALOG_TOPIC, "--catalog-topic")
            .put("other catalog.* settings", "--catalog-config")
            .put("java.io.tmpdir", "COUCHFLOW_JAVA_OPTS")
            .buildOrThrow();

    private FlagNames() {}

    public static Optional<String> find(String setting) {
        return Optional.ofNullable(BY_NAME.get(setting));
    }

    static String of(String setting) {
        return requireNonNull(BY_NAME.get(setting));
    }

    /** Adds a sentence with the flags for what a message names. A name in quotes is the user's own text. */
    public static String withHint(String message) {
        String flags = BY_NAME.keySet().stream()
                .filter(name -> message.contains(name)
                        && Pattern.compile("(?<![\\w.\"])" + Pattern.quote(name) + "(?!\\.?\\w)")
                                .matcher(message)
                                .find())
                .map(FlagNames::of)
                .distinct()
                .collect(joining(" and "));
        return flags.isEmpty() ? message : message + " See " + flags + ".";
    }
}
