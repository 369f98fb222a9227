// SPDX-License-Identifier: Apache-2.0
package io.couchflow.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.couchflow.cli.console.ExitCode;
import io.couchflow.copy.Couchflow;
import io.couchflow.testkit.CouchDb;
import io.couchflow.testkit.Database;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What a command cannot honour, it refuses. */
class ArgumentsIT {
    private final String url = CouchDb.shared().url();

    @TempDir
    private Path folder;

    /** Every address is the test's own server, in case a command should go on. */
    private Run run(String line, Map<String, String> variables) {
        Map<String, String> environment = new HashMap<>(
                Map.of("COUCH_URL", url, "CONNECT_URL", url, "ESCONFIG", url, "COUCH_DATABASE", "missing"));
        environment.putAll(variables);
        return Run.with(
                environment,
                Stream.of(line.split(" +"))
                        .map(argument -> argument.replace("DIR", folder.toString())
                                .replace("EMPTY", "")
                                .replace("URL", url))
                        .toArray(String[]::new));
    }

    @ParameterizedTest
    @CsvSource(delimiter = ';', textBlock = """
            -q {} --query {"a":1};                        --query is given twice
            -o DIR/a.sqlite -o DIR/b.sqlite;              --output is given twice
            --reset --reset=false;                        --reset is given twice
            --view a/b --set couchdb.view=a/c;            couchdb.view is given twice, with different values. It takes one. See --view.
            --set=batch.size=1 --set Batch.Size=2;        batch.size is given twice
            -dt sqlite --database-type mysql;             does not go with --databaseType
            --verbose --no-verbose;                       does not go with --verbose
            reload --verbose --no-verbose;                does not go with --verbose
            reload --connect URL;                         CONNECTOR is missing
            schema --catalog-topic a --catalog-topic b;   --catalog-topic is given twice
            status --interval 1s --interval 2s;           --interval is given twice
            config --bootstrap-servers a --set catalog.bootstrap.servers=b; differ
            ddl --topic-prefix a --set topic.prefix=b;    differ
            -once;                                        --once begins with two dashes
            --query EMPTY;                                Expected parameter for option --query
            --output EMPTY;                               Expected parameter for option --output
            --split --onse;                               Expected parameter for option --split
            --ouput x;                                    Argument 1 is an unknown option. The nearest is "--output".
            verfy;                                        The nearest is "verify".
            --set topic.prefix=a;                         topic.prefix does nothing here
            --set heartbeat.interval=1s;                  heartbeat.interval does nothing here
            --set catalog.acks=1;                         A catalog.* setting does nothing here
            --set couchdb.include.deleted.body=true;      does nothing here
            -dt elasticsearch --history;                  history is for SQL databases
            -dt elasticsearch --raw doc;                  raw.column does nothing here
            --raw id;                                     cannot name this column
            -dt elasticsearch --set columns=a:text;       columns does nothing here
            verify --set topic.prefix=a;                  topic.prefix does nothing here
            status --port 0;                              --port does nothing without --web
            status --interval 1s;                         --interval does nothing without --watch or --web
            ddl --db a --dataset b;                       --dataset does nothing
            ddl --sample 5 -dt elasticsearch;             --sample does nothing without --db
            ddl -dt pubsub --split type;                  --split does nothing here
            ddl --db a --set catalog.topic=b;             Use --catalog-servers
            -o DIR/x.parquet;                             writes no .parquet files
            -o DIR/x.DuckDB -dt sqlite;                   writes no .DuckDB files
            -o DIR/x.csv.gz/;                             writes no .gz files
            config -o DIR/x.xlsx;                         writes no .xlsx files
            -o -;                                         takes a SQLite file's path
            -o postgresql;                                takes a SQLite file's path
            -o :memory:;                                  takes a SQLite file's path
            --split z\uFFFDp;                             Argument 2 has characters that Java could not decode
            """)
    void refused(String line, String cause) {
        run(line, Map.of()).failedWith(ExitCode.USAGE, cause);
        assertThat(folder).isEmptyDirectory();
    }

    @Test
    void textThatDidNotArriveWholeIsRefused() {
        run("--once", Map.of("COUCH_TRANSFORM", "\uFFFD.js")).failedWith(ExitCode.USAGE, "COUCH_TRANSFORM has");
        run("-dt postgresql", Map.of("PGPASSWORD", "\uFFFD")).failedWith(ExitCode.USAGE, "PGPASSWORD has");
        run("--split ???", Map.of("COUCHFLOW_ARGUMENTS", "--split тип")).failedWith(ExitCode.USAGE, "Windows");
        run("--split тип", Map.of("COUCHFLOW_ARGUMENTS", "--split тип", "OTHER", "\uFFFD"))
                .failedWith(ExitCode.SOURCE, "does not exist");
    }

    @Test
    void listsAddUpAndTheSameValueMayBeRepeated() {
        Database database = CouchDb.shared().createDatabase();
        database.put("{\"_id\":\"x\",\"a\":1,\"b\":2,\"c\":\"kept\"}");
        Path file = folder.resolve("copy.2024");

        Run.once(database, file, "--once", "-o", file.toString(), "--set", "exclude=a", "--set", "exclude=b")
                .succeeded();

        assertThat(Run.rows(file, database, "SELECT * FROM {t}"))
                .singleElement()
                .asString()
                .matches("x\\|1-\\w+\\|kept");
    }

    @Test
    void aSqliteFileThatExistsKeepsItsName() throws IOException {
        Database database = CouchDb.shared().createDatabase();
        Run.once(database, folder.resolve("copy.sqlite")).succeeded();

        Run.once(database, Files.move(folder.resolve("copy.sqlite"), folder.resolve("copy.sql")))
                .succeeded();
    }

    @Test
    void theJavaApiRefusesTheSame() {
        assertThatThrownBy(() -> builder().set("batch.size", "1").set("batch.size", "2"))
                .hasMessageContaining("given twice");
        assertThatThrownBy(() -> builder().output("other.sqlite")).hasMessageContaining("given twice");
        assertThatThrownBy(() -> builder().split("z\uFFFDp")).hasMessageContaining("could not decode");
        assertThatThrownBy(() -> builder().set("topic.prefix", "a").start()).hasMessageContaining("does nothing");
        assertThatThrownBy(() -> builder().set("batch.size", "hunter2").start())
                .hasMessageStartingWith("batch.size")
                .hasMessageNotContaining("hunter2");
    }

    private Couchflow.Builder builder() {
        return Couchflow.fromCouchDb(url, "missing")
                .output(folder.resolve("copy.sqlite").toString());
    }
}
