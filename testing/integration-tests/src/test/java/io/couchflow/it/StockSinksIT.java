// SPDX-License-Identifier: Apache-2.0
package io.couchflow.it;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeFalse;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.collect.Lists;
import io.couchflow.testkit.AwkwardDocuments;
import io.couchflow.testkit.CouchDb;
import io.couchflow.testkit.Database;
import io.couchflow.testkit.Elasticsearch;
import io.couchflow.testkit.MySql;
import io.couchflow.testkit.Postgres;
import io.couchflow.testkit.RecordedCopy;
import io.couchflow.testkit.StockPlugins;
import io.couchflow.testkit.TestSqlServer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.Statement;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.NullSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The awkward documents through each shipped sink. Without a split, the sink's first record is a tombstone. */
@ParameterizedClass(name = "split by {0}")
@NullSource
@ValueSource(strings = "type")
class StockSinksIT {
    @RegisterExtension
    final Deployment deployment = new Deployment(Workers.withEveryStockSink());

    @Parameter
    String split;

    @TempDir
    Path files;

    private final Database db = CouchDb.shared().createDatabase(deployment.prefix + "awkward", 1);
    private String sourceName;

    @Test
    void debeziumIntoPostgresql() throws Exception {
        copyInto(Postgres.shared(), "postgresql-sink", false);
    }

    @Test
    void debeziumIntoMySql() throws Exception {
        copyInto(MySql.shared(), "mysql-sink", false);
    }

    @Test
    void debeziumIntoMySqlTablesOfTheDdlCommand() throws Exception {
        copyInto(MySql.shared(), "mysql-sink", true);
    }

    @Test
    void confluentIntoPostgresql() throws Exception {
        assumeConfluent();
        copyInto(Postgres.shared(), "confluent-postgresql-sink", false);
    }

    /** The sink's own TEXT columns end at 64 KB. */
    @Test
    void confluentIntoMySql() throws Exception {
        assumeConfluent();
        copyInto(MySql.shared(), "confluent-mysql-sink", true);
    }

    @Test
    void confluentIntoSqlite(@TempDir Path folder) {
        assumeConfluent();
        String url = "jdbc:sqlite:" + folder.resolve("copy.sqlite");
        Callable<RecordedCopy> target = () -> read(DriverManager.getConnection(url));
        copy(sink("confluent-sqlite-sink", url), null, target);
        reloadAfterARestore(folder.resolve("copy.sqlite").toString(), target);
    }

    @Test
    void confluentIntoElasticsearch() {
        assumeConfluent();
        Elasticsearch server = Elasticsearch.shared();
        Callable<RecordedCopy> target = () -> RecordedCopy.of(server, deployment.prefix);
        copy(sink("elasticsearch-sink", server.url()), server.url(), target);
        reloadAfterARestore(server.url(), target);
    }

    /** The backup lacks every other document. */
    private void reloadAfterARestore(String address, Callable<RecordedCopy> target) {
        List<JsonNode> backup = Lists.partition(List.copyOf(db.documents().values()), 2).stream()
                .map(pair -> pair.get(0))
                .toList();
        db.drop();
        CouchDb.shared().createDatabase(db.name(), 2);
        CouchDb.shared().request("POST", db.path() + "/_bulk_docs", Map.of("new_edits", false, "docs", backup));

        CommandRun.of(List.of("reload", "--connect", deployment.worker.url(), sourceName, "--output", address))
                .endedWith(0);

        deployment.eventually(() ->
                assertThat(target.call().differences(db.documents(), split)).isEmpty());
    }

    private void copyInto(TestSqlServer server, String payload, boolean withDdl) throws Exception {
        String url = server.createDatabase();
        Map<String, String> sink = sink(payload, url);
        List.of("connection.user", "connection.username").forEach(user -> sink.replace(user, server.username()));
        sink.put("connection.password", server.password());
        String address = server.withCredentials(url);
        copy(sink, withDdl ? address : null, () -> read(server.connect(url)));
        // Without a split, the wide document leaves no column for the later array.
        if (split != null) {
            try (Connection connection = server.connect(url)) {
                readAView(address, connection);
            }
        }
    }

    /** An array's view, which joins each row to itself on the sink's own key. */
    private void readAView(String address, Connection connection) throws Exception {
        Path metaschema = Files.writeString(files.resolve("views.json"), """
                {"tables": {"same": {"from": "drift", "include": "v", "rename": {"v": "v"}, "joins": {"_id": "ids"}},
                            "ids": {"from": "drift", "include": "_id"}}}""");
        String view = deployment
                .couchflow(address, "views", "--once", "--metaschema", metaschema.toString())
                .endedWith(0)
                .lines()
                .filter(line -> line.endsWith("_same_x_v"))
                .findFirst()
                .orElseThrow()
                .substring("Made ".length());
        try (Statement statement = connection.createStatement();
                ResultSet row = statement.executeQuery("SELECT id, id__id, v FROM " + view)) {
            assertThat(row.next()).isTrue();
            assertThat(List.of(row.getObject(1), row.getObject(2), row.getInt(3)))
                    .containsExactly("drift:1", "drift:1", 1);
            assertThat(row.next()).isFalse();
        }
    }

    /** The shipped sink, with this test's address and names. The options in its URL stay. */
    private Map<String, String> sink(String payload, String url) {
        Map<String, String> sink = Project.config(payload);
        sink.put("connection.url", url + sink.get("connection.url").replaceFirst("[^?]*", ""));
        sink.put("topics.regex", deployment.prefix + ".*");
        sink.putAll(deployment.catalog("transforms.flatten."));
        return sink;
    }

    /** With an address, {@code ddl --apply} runs there before each batch, while the sink does not. */
    private void copy(Map<String, String> sink, String ddlAddress, Callable<RecordedCopy> target) {
        Runnable awaitEqual = () -> deployment.eventually(() ->
                assertThat(target.call().differences(db.documents(), split)).isEmpty());
        Map<String, String> source = deployment.couchDbSource(db);
        source.compute("split.field", (name, shipped) -> split);
        AwkwardDocuments.load(db);
        sourceName = deployment.deploy(source);
        if (ddlAddress != null) {
            applyDdl(ddlAddress);
        }
        String name = deployment.deploy(sink);
        awaitEqual.run();

        if (ddlAddress == null) {
            AwkwardDocuments.edit(db);
        } else {
            deployment.stop(name);
            AwkwardDocuments.edit(db);
            applyDdl(ddlAddress);
            deployment.resume(name);
        }
        awaitEqual.run();
    }

    private void applyDdl(String address) {
        deployment
                .couchflow(
                        address,
                        "ddl",
                        "--apply",
                        "--topic-prefix",
                        deployment.prefix,
                        "--url",
                        CouchDb.shared().urlWithCredentials(),
                        "--db",
                        db.name(),
                        "--split",
                        split == null ? "" : split)
                .endedWith(0);
    }

    private static RecordedCopy read(Connection connection) throws Exception {
        try (connection) {
            return RecordedCopy.of(connection);
        }
    }

    private static void assumeConfluent() {
        assumeFalse(
                StockPlugins.confluent().isEmpty(),
                "Confluent's sinks are not on Maven Central. Name a folder that holds them in "
                        + StockPlugins.CONFLUENT);
    }
}
