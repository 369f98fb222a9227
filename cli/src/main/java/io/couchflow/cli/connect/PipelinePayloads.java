// SPDX-License-Identifier: Apache-2.0
package io.couchflow.cli.connect;

import com.google.common.base.Splitter;
import io.couchflow.copy.CopyPlan;
import io.couchflow.copy.UserFile;
import io.couchflow.couchdb.CouchDbSettings;
import io.couchflow.couchdb.CouchDbSourceType;
import io.couchflow.feed.FeedSettings;
import io.couchflow.feed.SourceType;
import io.couchflow.http.HttpConfig;
import io.couchflow.http.ServerUrl;
import io.couchflow.tables.TableSettings;
import io.couchflow.tables.catalog.TableNames;
import io.couchflow.tables.routing.Split;
import io.couchflow.tables.routing.TopicCreator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.common.config.ConfigException;
import org.apache.kafka.common.config.types.Password;
import org.jspecify.annotations.Nullable;

/** Joins a source and a stock sink, so that a cluster does what the command would. */
final class PipelinePayloads {
    private static final String FLATTEN = "transforms.flatten.";
    private static final String ROUTE = "transforms.route.";

    /** Past this, a table's name may have been cut to make room for a hash. */
    static final int UNCUT_CHARS = 48;

    private static final int MAX_SINK_TASKS = 100;

    private static final List<String> REDACTION =
            List.of(TableSettings.EXCLUDE, TableSettings.MASK, TableSettings.MASK_KEY);

    private final CopyPlan plan;
    private final Map<String, String> source;
    private final Map<String, String> sink;

    private PipelinePayloads(CopyPlan plan, Map<String, String> sink) {
        this.plan = plan;
        this.source = sourceConfig(plan);
        this.sink = sink;
    }

    /**
     * @param name what the connectors' names begin with, or an empty text for the database's name
     * @param sinkTasks null to leave the tasks and partitions as they are shipped
     */
    static List<Payload> payloads(
            CopyPlan plan, SinkPayload sink, String name, String brokers, @Nullable Integer sinkTasks) {
        PipelinePayloads pipeline = new PipelinePayloads(plan, sink.config());
        String stem = name.isEmpty() ? pipeline.defaultName() : name;
        pipeline.shareCatalog(brokers);
        pipeline.shareColumnSettings();
        String sinkName = stem + "-" + sink.kind();
        if (sinkTasks != null) {
            pipeline.spreadOver(sinkTasks, sinkName, sink.kind());
        }
        if (plan.transform() != null) {
            pipeline.addScript(plan.transform());
        }
        pipeline.sink.put("topics.regex", pipeline.topics());
        return List.of(new Payload(stem + "-source", pipeline.source), new Payload(sinkName, pipeline.sink));
    }

    /** A name made of several would change with the list, and leave the old connectors running. */
    private String defaultName() {
        if (databases().size() != 1 || matchesDatabases()) {
            throw new ConfigException("Name the pipeline of several databases with --name.");
        }
        return TableNames.topic("", databases().get(0));
    }

    private void shareCatalog(String brokers) {
        String servers = brokers.isEmpty() ? plan.text(TableSettings.CATALOG_SERVERS) : brokers;
        if (servers.isEmpty()) {
            throw new ConfigException("Give Kafka's address, as the workers reach it, with --bootstrap-servers.");
        }
        source.put(TableSettings.CATALOG_SERVERS, servers);
        source.forEach((setting, value) -> {
            if (setting.startsWith("catalog.")) {
                sink.put(FLATTEN + setting, value);
            }
        });
    }

    private void spreadOver(int tasks, String sinkName, String kind) {
        if (tasks < 1 || tasks > MAX_SINK_TASKS) {
            throw new ConfigException("--sink-tasks must be from 1 to " + MAX_SINK_TASKS + ".");
        }
        if (tasks > 1 && kind.equals("sqlite")) {
            throw new ConfigException("SQLite takes one writer at a time. Leave out --sink-tasks.");
        }
        sink.put("tasks.max", String.valueOf(tasks));
        if (tasks > 1) {
            source.put(TopicCreator.DEFAULTS + "partitions", String.valueOf(2 * tasks));
        }
        if (tasks > 1 && SinkPayload.isDebezium(sink)) {
            sink.put(FLATTEN + "schema.lock.group", "couchflow-lock-" + sinkName);
        }
    }

    /** The source redacts, so that the values never reach Kafka. The sink excludes too, for the topics' older records. */
    private void shareColumnSettings() {
        source.remove(TableSettings.MASK_KEY);
        if (TableSettings.redactor(plan.config()).hasMasks()) {
            String key = plan.config().getPassword(TableSettings.MASK_KEY).value();
            source.put(
                    TableSettings.MASK_KEY,
                    Secrets.isReference(key) ? key : "${env:" + TableSettings.MASK_KEY_VARIABLE + "}");
        }
        if (TableSettings.keepsDeleted(plan.config())) {
            sink.put(FLATTEN + TableSettings.DELETES, "keep");
        }
        source.remove(CopyPlan.HISTORY);
        for (String setting : TableSettings.defineColumns(new ConfigDef()).names()) {
            if (!REDACTION.contains(setting)) {
                move(setting, sink, FLATTEN);
            } else if (setting.equals(TableSettings.EXCLUDE) && source.containsKey(setting)) {
                sink.put(FLATTEN + setting, source.get(setting));
            }
        }
    }

    /**
     * The script may set the field that splits, and read or set those that are redacted. Then the split and the
     * redaction must follow it, in the source's own chain.
     */
    private void addScript(UserFile script) {
        boolean routes = plan.split() instanceof Split.ByField
                || !TableSettings.redactor(plan.config()).isEmpty();
        source.put("transforms", routes ? "script,route" : "script");
        source.put("transforms.script.type", "io.couchflow.script.TransformDocument");
        source.put("transforms.script.script", script.text());
        if (routes) {
            source.put(ROUTE + "type", "io.couchflow.smt.RouteDocument");
            REDACTION.forEach(setting -> move(setting, source, ROUTE));
            move(TableSettings.SPLIT_FIELD, source, ROUTE);
            // The transform creates the topics, since only it knows their names.
            move(TopicCreator.OPTIONAL_SETTINGS, source, ROUTE);
            for (String setting : List.copyOf(source.keySet())) {
                if (setting.startsWith("catalog.") || setting.startsWith(TopicCreator.DEFAULTS)) {
                    source.put(ROUTE + setting, source.get(setting));
                }
            }
        }
    }

    /** From the source's own settings to those of a transform in a config. */
    private void move(String setting, Map<String, String> config, String transform) {
        String value = source.remove(setting);
        if (value != null) {
            config.put(transform + setting, value);
        }
    }

    /** The sink reads this pipeline's databases, and not all that share the prefix. */
    private String topics() {
        String prefix = source.getOrDefault(FeedSettings.TOPIC_PREFIX, "");
        String shared = plan.text(FeedSettings.SHARED_TOPIC);
        if (shared.isEmpty() && matchesDatabases()) {
            if (prefix.isEmpty()) {
                throw new ConfigException("--db-regex needs a topic.prefix, by which the sink finds the topics.");
            }
            return start(prefix) + ".*";
        }
        return (shared.isEmpty() ? databases() : List.of(shared))
                .stream()
                        .map(database -> topicsOf(TableNames.topic(prefix, database)))
                        .collect(Collectors.joining("|"));
    }

    private String topicsOf(String base) {
        if (plan.split().equals(Split.NONE)) {
            return base.replace(".", "\\.");
        }
        return start(base) + (base.length() > UNCUT_CHARS ? ".*" : "(_.*)?");
    }

    private static String start(String topic) {
        return topic.substring(0, Math.min(topic.length(), UNCUT_CHARS)).replace(".", "\\.");
    }

    private List<String> databases() {
        return Splitter.on(',')
                .omitEmptyStrings()
                .splitToList(plan.text(plan.sourceType().databasesSetting()));
    }

    private boolean matchesDatabases() {
        return !plan.text(CouchDbSettings.DATABASES_REGEX).isEmpty();
    }

    /** The shipped source payload, with the user's settings in place of its examples. Those of columns are among them. */
    private static Map<String, String> sourceConfig(CopyPlan plan) {
        SourceType origin = plan.sourceType();
        Map<String, String> config =
                Payload.template(origin instanceof CouchDbSourceType ? "couchdb-source" : "sync-gateway-source");
        HttpConfig http = new HttpConfig(plan.config(), origin.urlSetting().replace(HttpConfig.URL, ""));
        String username = http.prefix() + HttpConfig.USERNAME;
        String password = http.prefix() + HttpConfig.PASSWORD;
        Map<String, String> given = new TreeMap<>(plan.config().originalsStrings());
        ServerUrl url = http.settings().url();
        given.put(origin.urlSetting(), url.toString());
        if (!url.username().isEmpty()) {
            given.put(username, url.username());
            given.put(
                    password, Secrets.isReference(url.password()) ? url.password() : config.getOrDefault(password, ""));
        }
        config.keySet()
                .removeIf(name -> !given.containsKey(name)
                        && (name.startsWith(http.prefix() + ".") || name.equals(TableSettings.SPLIT_FIELD)));
        given.forEach((name, value) -> {
            boolean secret = !name.equals(origin.urlSetting())
                    && (plan.config().values().get(name) instanceof Password || Secrets.isSecret(name));
            config.put(name, secret ? Secrets.reference(name, value) : value);
        });
        return config;
    }
}
