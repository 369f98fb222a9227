// SPDX-License-Identifier: Apache-2.0
package io.couchflow.cli;

import io.couchflow.couchbase.source.GatewaySettings;
import io.couchflow.couchdb.CouchDbSettings;
import io.couchflow.tables.Json;
import io.couchflow.tables.TableSettings;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Pattern;
import org.apache.kafka.common.config.AbstractConfig;
import org.apache.kafka.common.config.ConfigDef;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** The command's arguments, and the source settings that they stand for. */
@Command(
        name = "couchflow",
        mixinStandardHelpOptions = true,
        sortOptions = false,
        description = "Keeps an exact copy of a CouchDB or Sync Gateway database in SQLite tables.",
        footer = {
            "",
            "Examples:",
            "  couchflow demo",
            "  couchflow --url http://user:password@localhost:5984 --db shop --split type",
            "  couchflow --db shop --once --set exclude=basket --output shop.sqlite",
            "  couchflow --sync-gateway --url http://user:password@localhost:4984 --db shop"
        })
final class Options {
    private static final Map<String, String> FLAGS = Map.of(
            CouchDbSettings.URL, "--url",
            CouchDbSettings.DATABASES, "--db",
            TableSettings.SPLIT_FIELD, "--split",
            CouchDbSettings.SELECTOR, "--query",
            CouchDbSettings.VIEW, "--view",
            GatewaySettings.URL, "--url",
            GatewaySettings.KEYSPACES, "--db",
            GatewaySettings.CHANNELS, "--channels");

    @Option(
            names = {"-u", "--url"},
            paramLabel = "URL",
            description =
                    "The server, with any name:password@. Default: COUCH_URL from the environment, or http://localhost:5984.")
    private @Nullable String url;

    @Option(
            names = {"-d", "--db", "--database"},
            paramLabel = "NAME",
            required = true,
            description = "The database. For a collection of Sync Gateway, db.scope.collection.")
    private String database = "";

    @Option(
            names = {"-s", "--split"},
            paramLabel = "FIELD",
            description = "Make a table for each value of this field.")
    private String split = "";

    @Option(
            names = {"-q", "--query"},
            paramLabel = "JSON",
            description = "Keep only the documents that match this Mango selector.")
    private String query = "";

    @Option(
            names = "--view",
            paramLabel = "DESIGN/VIEW",
            description = "Copy this view's rows in place of the documents.")
    private String view = "";

    @Option(
            names = "--sync-gateway",
            description =
                    "The server is a Sync Gateway. The default URL is then SYNC_GATEWAY_URL, or http://localhost:4984.")
    private boolean syncGateway;

    @Option(
            names = "--channels",
            paramLabel = "A,B",
            description = "Keep only the documents in these channels of Sync Gateway.")
    private String channels = "";

    @Option(
            names = {"-o", "--output"},
            paramLabel = "FILE",
            description = "The SQLite file. Default: couchflow.sqlite.")
    Path output = Path.of("couchflow.sqlite");

    @Option(names = "--once", description = "Exit on catching up, rather than follow live changes.")
    boolean once;

    @Option(
            names = {"-r", "--reset"},
            description = "Drop this database's tables from the file, and load them anew.")
    boolean reset;

    @Option(
            names = "--set",
            paramLabel = "NAME=VALUE",
            description =
                    "Any couchdb.* or syncgateway.* setting, batch.size, retry.timeout, columns, exclude, max.columns or split.id.pattern.")
    private Map<String, String> more = new HashMap<>();

    String database() {
        return database.strip();
    }

    Origin origin() {
        return syncGateway ? Origin.SYNC_GATEWAY : Origin.COUCHDB;
    }

    /** Building a view's index, or scanning for a selector's first match, fails by timing out until it is done. */
    boolean startsSlowly() {
        return !(view + query).isBlank();
    }

    AbstractConfig config() {
        ConfigDef definition = TableSettings.defineColumns(origin().definition());
        Map<String, String> settings = new HashMap<>();
        more.forEach((name, value) -> settings.put(settingName(name, definition), value));
        if (database.contains(",") || database.isBlank()) {
            throw new CommandException("--db takes the name of one database.");
        }
        if (syncGateway && !(view + query).isBlank()) {
            throw new CommandException((view.isBlank() ? "--query" : "--view") + " does not go with --sync-gateway.");
        }
        if (!syncGateway && !channels.isBlank()) {
            throw new CommandException("--channels needs --sync-gateway.");
        }
        Map<String, String> given = Map.of(
                "--url", Objects.toString(url, origin().defaultUrl),
                "--db", database(),
                "--split", split,
                "--query", query,
                "--view", view,
                "--channels", channels);
        FLAGS.forEach((setting, flag) -> settings.put(setting, given.get(flag)));
        return new AbstractConfig(definition, settings, false);
    }

    /** A message about settings, with this command's flags in place of their names. */
    static String inFlags(String message) {
        String result = message;
        for (Map.Entry<String, String> flag : FLAGS.entrySet()) {
            result = result.replaceAll(Pattern.quote(flag.getKey()) + "(?!\\.?\\w)", flag.getValue());
        }
        return result;
    }

    private static String settingName(String given, ConfigDef definition) {
        String name = given.strip().toLowerCase(Locale.ROOT);
        if (FLAGS.containsKey(name)) {
            throw new CommandException("Use " + FLAGS.get(name) + " for that, not --set.");
        }
        if (!definition.names().contains(name)
                || name.matches("(topic|catalog|heartbeat)\\..*")
                || name.equals(CouchDbSettings.DATABASES_REGEX)) {
            throw new CommandException("The command has no setting " + Json.quote(name) + ". See couchflow --help.");
        }
        return name;
    }
}
