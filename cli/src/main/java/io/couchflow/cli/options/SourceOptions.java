// SPDX-License-Identifier: Apache-2.0
package io.couchflow.cli.options;

import static java.util.stream.Collectors.joining;

import com.google.common.base.Splitter;
import io.couchflow.cli.console.Console;
import io.couchflow.copy.CopyPlan;
import io.couchflow.copy.GivenSettings;
import io.couchflow.copy.UserFile;
import io.couchflow.copy.UserText;
import io.couchflow.couchbase.source.GatewaySettings;
import io.couchflow.couchdb.CouchDbSettings;
import io.couchflow.feed.SourceType;
import io.couchflow.tables.TableSettings;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.kafka.common.config.ConfigException;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options that say what to read and how to shape it, for every command that reads a source. */
public final class SourceOptions {
    @Option(
            names = {"-u", "--url"},
            paramLabel = "URL",
            description = "The server, with any name:password@.%nDefault: COUCH_URL, or http://localhost:5984.")
    private String url = "";

    @Option(
            names = {"-d", "--db", "--database"},
            paramLabel = "NAME",
            converter = Arguments.Name.class,
            description = "The databases, with commas between them or the option repeated. For a collection of Sync"
                    + " Gateway, db.scope.collection. Default: COUCH_DATABASE.")
    private List<String> databases = new ArrayList<>();

    /** As couchwarehouse's manual spells it. */
    @Option(names = "-db", converter = Arguments.Name.class, hidden = true)
    private List<String> moreDatabases = new ArrayList<>();

    @Option(names = "--db-regex", paramLabel = "REGEX", description = "Every database whose whole name matches.")
    private String regex = "";

    @Option(
            names = {"-s", "--split"},
            paramLabel = "FIELD",
            description = "Make a table for each value of this field. Of several, the first that has a value counts.")
    private List<String> split = new ArrayList<>();

    @Option(
            names = "--mask",
            paramLabel = "PATHS",
            description = "Replace the values at these paths, such as '**.phone', by hashes under the key in"
                    + " COUCHFLOW_MASK_KEY.")
    private List<String> mask = new ArrayList<>();

    @Option(
            names = {"-q", "--query"},
            paramLabel = "JSON",
            description = "Keep only the documents that match this Mango selector.")
    private String query = "";

    @Option(
            names = {"-t", "--transform"},
            paramLabel = "FILE",
            description = "Pass each document through this JavaScript function. Default: COUCH_TRANSFORM.")
    private @Nullable Path transform;

    @Option(
            names = "--view",
            paramLabel = "DESIGN/VIEW",
            description = "Copy this view's rows in place of the documents.")
    private String view = "";

    @Option(
            names = "--sync-gateway",
            description =
                    "The server is a Sync Gateway.%nThe default URL is then SYNC_GATEWAY_URL, or http://localhost:4984.")
    private boolean syncGateway;

    @Option(
            names = "--channels",
            paramLabel = "A,B",
            description = "Keep only the documents in these channels of Sync Gateway.")
    private List<String> channels = new ArrayList<>();

    @Option(
            names = "--into",
            paramLabel = "NAME",
            description = "Put all the databases in one set of tables, with a database column.")
    private String into = "";

    @Option(names = "--synced-at", description = "Add _synced_at, the time at which each row was last written.")
    private boolean syncedAt;

    @Option(
            names = "--deletes",
            paramLabel = "keep",
            description = "Keep a deleted document's row, and mark it in _deleted.")
    private String deletes = "";

    @Option(names = "--history", description = "Keep each version of a row in <table>_history.")
    private boolean history;

    @Option(names = "--raw", paramLabel = "COLUMN", description = "Add a JSON column with the whole document.")
    private String raw = "";

    @Option(
            names = "--set",
            paramLabel = "NAME=VALUE",
            description =
                    "Any setting of the source connector, or columns, exclude or max.columns. Repeat it for more.")
    private List<String> more = new ArrayList<>();

    @Option(
            names = "--metaschema",
            paramLabel = "FILE",
            description = "A JSON file that defines further SQL views, with joins.")
    private @Nullable Path metaschema;

    /** For reading the source from this machine. */
    public CopyPlan plan(Console console) {
        return planAsGiven(console).withProxyFrom(console.environment());
    }

    /** Its config's originals are the settings that the user gave. */
    public CopyPlan planAsGiven(Console console) {
        SourceType source = SourceType.named(syncGateway ? "syncgateway" : "couchdb");
        GivenSettings given = new GivenSettings(source);
        for (String assignment : more) {
            List<String> parts = Splitter.on('=').limit(2).splitToList(assignment);
            if (parts.size() < 2) {
                throw new ConfigException("--set takes NAME=VALUE.");
            }
            given.add(parts.get(0), parts.get(1));
        }
        Map<String, String> flagged = new HashMap<>(Map.of(
                source.urlSetting(),
                url,
                source.databasesSetting(),
                Stream.concat(databases.stream(), moreDatabases.stream()).collect(joining(",")),
                CouchDbSettings.DATABASES_REGEX,
                regex,
                TableSettings.SPLIT_FIELD,
                String.join(",", split),
                TableSettings.MASK,
                String.join(",", mask),
                CouchDbSettings.SELECTOR,
                query,
                CouchDbSettings.VIEW,
                view,
                GatewaySettings.CHANNELS,
                String.join(",", channels)));
        flagged.put(TableSettings.SHARED_TOPIC, into);
        flagged.put(TableSettings.SYNCED_AT, syncedAt ? "true" : "");
        flagged.put(TableSettings.DELETES, deletes);
        flagged.put(CopyPlan.HISTORY, history ? "true" : "");
        flagged.put(TableSettings.RAW_COLUMN, raw);
        flagged.forEach((setting, value) -> {
            if (!value.isBlank()) {
                refuseIfForeign(setting);
                given.add(setting, value);
            }
        });
        if (!given.has(source.urlSetting())) {
            String address = console.variable(syncGateway ? "SYNC_GATEWAY_URL" : "COUCH_URL");
            given.add(
                    source.urlSetting(),
                    address.isEmpty() ? "http://localhost:" + (syncGateway ? 4984 : 5984) : address);
        }
        if (!given.has(CouchDbSettings.DATABASES_REGEX) && !given.has(source.databasesSetting())) {
            String database = name(console, "COUCH_DATABASE");
            if (database.isEmpty()) {
                throw new ConfigException("Name a database with --db. See couchflow --help.");
            }
            given.add(source.databasesSetting(), database);
        }
        Path script = transform != null ? transform : Path.of(name(console, "COUCH_TRANSFORM"));
        return CopyPlan.of(
                        source,
                        given.toMap(console.environment()),
                        script.toString().isEmpty() ? null : UserFile.read(script))
                .with(UserFile.metaschema(metaschema));
    }

    private static String name(Console console, String variable) {
        UserText.refuseCredentials(variable, console.variable(variable));
        return console.variable(variable);
    }

    private void refuseIfForeign(String setting) {
        if (setting.startsWith(syncGateway ? "couchdb." : "syncgateway.")) {
            throw new ConfigException(
                    FlagNames.of(setting) + (syncGateway ? " does not go with" : " needs") + " --sync-gateway.");
        }
    }
}
