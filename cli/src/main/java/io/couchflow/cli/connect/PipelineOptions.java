// SPDX-License-Identifier: Apache-2.0
package io.couchflow.cli.connect;

import io.couchflow.cli.console.Console;
import io.couchflow.cli.options.SourceOptions;
import io.couchflow.cli.options.TargetOptions;
import io.couchflow.copy.CopyPlan;
import io.couchflow.copy.UnusedSettings;
import io.couchflow.sql.views.Metaschema;
import io.couchflow.tables.TableSettings;
import java.util.List;
import org.apache.kafka.common.config.ConfigException;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** The command's own options, and those that a cluster needs. */
final class PipelineOptions {
    @Mixin
    private SourceOptions source = new SourceOptions();

    @Mixin
    private TargetOptions target = new TargetOptions();

    @Option(
            names = {"--bootstrap-servers", "--bootstrap-server"},
            paramLabel = "HOST:PORT",
            description = "Kafka, as the workers reach it. The catalog of tables is kept there.")
    private String brokers = "";

    @Option(
            names = "--name",
            paramLabel = "NAME",
            description = "What the connectors' names begin with. Default: the database's name.")
    private String name = "";

    @Option(
            names = "--sink-tasks",
            paramLabel = "N",
            description = "How many tasks write each table. New topics get two partitions for each.")
    private @Nullable Integer sinkTasks;

    List<Payload> payloads(Console console) {
        CopyPlan plan = source.planAsGiven(console);
        UnusedSettings.refuseOnCluster(plan);
        SinkPayload sink = SinkPayload.of(target.destination(console));
        if (!plan.metaschema().equals(Metaschema.NONE)) {
            throw new ConfigException(
                    "A sink makes no views. Give --metaschema to couchflow views, once the tables exist.");
        }
        String servers = plan.text(TableSettings.CATALOG_SERVERS);
        if (!brokers.isEmpty() && !servers.isEmpty() && !servers.equals(brokers.strip())) {
            throw new ConfigException(
                    "--bootstrap-servers and --set " + TableSettings.CATALOG_SERVERS + " differ. Give one.");
        }
        if (sink.kind().equals("elasticsearch")) {
            console.warn("Elasticsearch needs the index template of couchflow ddl --apply before this sink starts.");
        }
        return PipelinePayloads.payloads(plan, sink, name.strip(), brokers.strip(), sinkTasks);
    }
}
