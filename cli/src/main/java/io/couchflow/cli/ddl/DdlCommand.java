// SPDX-License-Identifier: Apache-2.0
package io.couchflow.cli.ddl;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.jr.ob.JSON;
import io.couchflow.cli.console.Console;
import io.couchflow.cli.console.ExitCode;
import io.couchflow.cli.options.TargetOptions;
import io.couchflow.copy.Destination;
import io.couchflow.copy.elastic.ElasticDestination;
import io.couchflow.copy.elastic.SearchClient;
import io.couchflow.copy.sql.SqlDestination;
import io.couchflow.json.Json;
import io.couchflow.sql.SqlDatabase;
import io.couchflow.sql.SqlSession;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.function.Consumer;
import org.apache.kafka.common.config.ConfigException;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** {@code couchflow ddl}. */
@Command(
        mixinStandardHelpOptions = true,
        sortOptions = false,
        abbreviateSynopsis = true,
        description = {
            "Prints or applies the tables, or index templates, for a stock sink on Kafka Connect.",
            "They come from the cluster's catalog, from a sample of the source, or from both: then the sample's"
                    + " columns are claimed in the catalog. --databaseType also takes bigquery and pubsub."
        },
        footer = {
            "",
            "Examples:",
            "  couchflow ddl --databaseType postgresql --catalog-servers kafka:9092",
            "  couchflow ddl --db shop --split type --catalog-servers kafka:9092 --apply --output mysql://root@mysql/couchflow",
            "  couchflow ddl --apply --output http://elasticsearch:9200",
            "  couchflow ddl --databaseType pubsub --dataset my-project.couchflow"
        })
public final class DdlCommand implements Callable<Integer> {
    private final Console console;

    @Mixin
    private TargetOptions target = new TargetOptions();

    @Option(
            names = "--apply",
            description = "Connect to the target, make what it lacks, and print what was done."
                    + " Stop Debezium's sink meanwhile.")
    private boolean apply;

    @Option(
            names = "--dataset",
            paramLabel = "[PROJECT.]NAME",
            description = "BigQuery's dataset (default: couchflow).")
    private String dataset = "";

    @Mixin
    private LayoutOptions layouts = new LayoutOptions();

    public DdlCommand(Console console) {
        this.console = console;
    }

    @Override
    public Integer call() throws InterruptedException {
        String type = target.type().toLowerCase(Locale.ROOT);
        if (type.matches("bigquery|pub/?sub")) {
            bigQuery(type.equals("bigquery"));
            return ExitCode.OK;
        }
        if (!dataset.isEmpty()) {
            throw new ConfigException("--dataset does nothing without --databaseType bigquery or pubsub.");
        }
        Destination destination = target.destination(console);
        if (destination instanceof SqlDestination sql) {
            sql(sql.database());
        } else {
            templates((ElasticDestination) destination);
        }
        return ExitCode.OK;
    }

    private void bigQuery(boolean rows) throws InterruptedException {
        if (apply || !target.address().isEmpty()) {
            throw new ConfigException("BigQuery's DDL is only printed, so it takes neither --apply nor --output."
                    + " Pipe it to: bq query --use_legacy_sql=false");
        }
        BigQueryDdl ddl = new BigQueryDdl(dataset.isEmpty() ? "couchflow" : dataset.strip());
        if (rows) {
            forEach(layouts.read(console), table -> ddl.ofRows(table).forEach(this::print));
        } else {
            layouts.refuseAll("Pub/Sub's table is the same for every source.");
            ddl.ofMessages().forEach(this::print);
        }
    }

    private void sql(SqlDatabase database) throws InterruptedException {
        List<SinkTable> tables = layouts.read(console);
        if (!apply) {
            forEach(tables, table -> print(SqlDdl.create(database, table)));
            return;
        }
        try (SqlSession session = new SqlSession(database)) {
            forEach(tables, table -> SqlDdl.apply(session, table, this::print));
        }
    }

    /** Prints each request as Kibana's console takes it. */
    private void templates(ElasticDestination destination) throws InterruptedException {
        Map<String, Object> templates =
                SearchTemplates.of(layouts.topicPrefix(console), layouts.isGiven() ? layouts.read(console) : List.of());
        if (templates.isEmpty()) {
            throw new ConfigException("With an empty --topic-prefix, name the tables by --catalog-servers or --db.");
        }
        if (apply) {
            try (SearchClient client = destination.connect()) {
                templates.forEach(client::putIndexTemplate);
            }
        }
        templates.forEach((name, body) -> {
            console.out().println("PUT /_index_template/" + name);
            console.out().println(new String(Json.write(json -> JSON.std.write(body, json)), UTF_8));
        });
    }

    /** Follows each table with a comment on the columns that it did not get. */
    private void forEach(List<SinkTable> tables, Consumer<SinkTable> action) {
        for (SinkTable table : tables) {
            action.accept(table);
            if (!table.unclaimed().isEmpty()) {
                console.out()
                        .println(table.unclaimed().stream()
                                .map(column -> column.name() + " " + column.kind())
                                .collect(joining(", ", "-- Left to the sink, or made with --catalog-servers: ", "")));
            }
        }
    }

    private void print(String statement) {
        console.out().println(statement + ";");
    }
}
