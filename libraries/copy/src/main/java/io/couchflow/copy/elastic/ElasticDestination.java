// SPDX-License-Identifier: Apache-2.0
package io.couchflow.copy.elastic;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.couchflow.copy.CopyPlan;
import io.couchflow.copy.Destination;
import io.couchflow.copy.OptionNames;
import io.couchflow.copy.TableEditor;
import io.couchflow.copy.Target;
import io.couchflow.copy.TargetReader;
import io.couchflow.copy.TargetType;
import io.couchflow.copy.UnusedSettings;
import io.couchflow.errors.SettingsException;
import io.couchflow.http.Proxies;
import io.couchflow.http.ServerUrl;
import io.couchflow.sql.views.Metaschema;
import io.couchflow.tables.TableSettings;
import io.couchflow.tables.catalog.Catalog;
import io.couchflow.tables.catalog.Table;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;

/** An Elasticsearch or OpenSearch cluster. */
public final class ElasticDestination implements Destination {
    static final String CA_VARIABLE = "ES_CA_FILE";
    static final String KEY_VARIABLE = "ES_API_KEY";

    private final ServerUrl url;
    private final String apiKey;
    private final String caFile;
    private final Proxies proxies;

    private ElasticDestination(ServerUrl url, String apiKey, String caFile, Proxies proxies) {
        this.url = url;
        this.apiKey = apiKey;
        this.caFile = caFile;
        this.proxies = proxies;
    }

    /** Registers Elasticsearch as a target. */
    public static final class Type implements TargetType {
        @Override
        public List<String> names() {
            return List.of("elasticsearch", "opensearch", "http", "https");
        }

        @Override
        public Destination destination(String address, Map<String, String> environment) {
            return of(address, environment);
        }
    }

    /** An empty address stands for the one in {@code ESCONFIG}, or else the local one. */
    public static ElasticDestination of(String address, Map<String, String> environment) {
        UnaryOperator<String> variable =
                name -> environment.getOrDefault(name, "").strip();
        String given = address.isEmpty() ? variable.apply("ESCONFIG") : address;
        ServerUrl url;
        try {
            url = ServerUrl.parse(given.isEmpty() ? "http://localhost:9200" : given);
        } catch (IllegalArgumentException e) {
            throw new SettingsException(
                    (address.isEmpty() ? "ESCONFIG: " : "The " + OptionNames.OUTPUT + ": ") + e.getMessage());
        }
        String key = variable.apply(KEY_VARIABLE).replaceFirst("(?i)^ApiKey\\s+", "");
        if (key.contains(":")) {
            key = Base64.getEncoder().encodeToString(key.getBytes(UTF_8));
        }
        if (!key.matches("[\\w+/=-]*")) {
            throw new SettingsException(KEY_VARIABLE + " is neither an encoded API key nor id:key.");
        }
        return new ElasticDestination(url, key, variable.apply(CA_VARIABLE), Proxies.from(environment, url));
    }

    /** An index's name cannot begin with an underscore, and no table's has a hyphen. */
    public static String indexOf(String table) {
        return table.startsWith("_") ? "table-" + table.substring(1) : table;
    }

    /** The address, and the user and password that were written in it. */
    public ServerUrl url() {
        return url;
    }

    /** Makes no request yet. */
    public SearchClient connect() {
        return new SearchClient(this, caFile, proxies);
    }

    /** The header's value, or an empty text. A user in the address wins over a key in the environment. */
    String authorization() {
        if (!url.username().isEmpty()) {
            return url.basicAuthorization();
        }
        return apiKey.isEmpty() ? "" : "ApiKey " + apiKey;
    }

    @Override
    public void refuseUnusedSettings(CopyPlan plan) {
        UnusedSettings.refuse(
                plan,
                "In Elasticsearch, documents stay nested and have no columns.",
                List.of(TableSettings.COLUMNS, TableSettings.MAX_COLUMNS, TableSettings.ASCII_NAMES));
        UnusedSettings.refuse(
                plan, "In Elasticsearch, _source is the whole document.", List.of(TableSettings.RAW_COLUMN));
        if (plan.keepsHistory()) {
            throw new SettingsException(CopyPlan.HISTORY + " is for SQL databases, and not for Elasticsearch.");
        }
    }

    @Override
    public Target open(CopyPlan plan, Consumer<String> warnings) {
        if (!plan.metaschema().equals(Metaschema.NONE)) {
            throw new SettingsException(
                    "The " + OptionNames.METASCHEMA + " defines SQL views, which Elasticsearch does not have.");
        }
        SearchClient client = connect();
        try {
            return new ElasticTarget(client, plan, warnings);
        } catch (RuntimeException e) {
            client.close();
            throw e;
        }
    }

    @Override
    public TargetReader inspect(boolean stockSink) {
        return new ElasticReader(connect(), stockSink, false);
    }

    @Override
    public TableEditor editSinkTables(Catalog catalog, Metaschema views) {
        return new IndexEditor(connect(), Table::name);
    }

    @Override
    public String commandToTry(String table) {
        String login = !url.username().isEmpty()
                ? " -u " + Destination.forShell(url.username())
                : apiKey.isEmpty() ? "" : " -H \"Authorization: ApiKey $" + KEY_VARIABLE + "\"";
        return "curl" + login + (caFile.isEmpty() ? "" : " --cacert " + Destination.forShell(caFile)) + " "
                + Destination.forShell(url.resolve(indexOf(table), "_search") + "?pretty");
    }

    @Override
    public String toString() {
        return "Elasticsearch at " + url;
    }
}
