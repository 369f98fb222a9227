// SPDX-License-Identifier: Apache-2.0
package io.couchflow.it;

import static org.assertj.core.api.Assertions.assertThat;

import io.couchflow.cli.console.ExitCode;
import io.couchflow.testkit.CouchDb;
import io.couchflow.testkit.Database;
import java.sql.SQLException;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** {@code verify} and {@code schema} on the tables that Debezium's sink wrote. */
class VerifyIT {
    @RegisterExtension
    final Deployment deployment = new Deployment();

    private final SinkTables tables = new SinkTables();

    private String run(int exitCode, String... arguments) {
        return deployment.couchflow(tables.urlWithCredentials(), arguments).endedWith(exitCode);
    }

    private String verify(int exitCode, String databases, String... more) {
        return verifyUnder(deployment.prefix, exitCode, databases, more);
    }

    /** It does not wait, unless the options say so. */
    private String verifyUnder(String prefix, int exitCode, String databases, String... more) {
        Stream<String> usual = Stream.of(
                "verify",
                "--url=" + CouchDb.shared().urlWithCredentials(),
                "--db=" + databases,
                "--set=topic.prefix=" + prefix,
                "--set=topic.shared=all");
        if (Stream.of(more).noneMatch("--wait"::equals)) {
            usual = Stream.concat(usual, Stream.of("--wait=0s"));
        }
        return run(exitCode, Stream.concat(usual, Stream.of(more)).toArray(String[]::new));
    }

    @Test
    void databasesThatShareSplitTablesAreToldApart() throws SQLException {
        Database one = CouchDb.shared().createDatabase();
        Database two = CouchDb.shared().createDatabase();
        String both = one.name() + "," + two.name();
        one.put(
                "{\"_id\":\"a\",\"type\":\"user\",\"age\":1,\"at\":1599177126123,\"day\":\"2024-02-29\",\"price\":9.5,\"on\":true,\"tags\":[1]}",
                "{\"_id\":\"" + "i".repeat(600) + "\"}");
        two.put("{\"_id\":\"a\",\"type\":\"user\",\"age\":\"old\"}", "{\"_id\":\"b:c\",\"type\":\"user\"}");
        Map<String, String> source = deployment.couchDbSource(one);
        source.putAll(Map.of("couchdb.databases", both, "topic.shared", "all"));
        String name = deployment.deploy(source);
        Map<String, String> sink = deployment.postgresqlSink(tables.url);
        sink.put("transforms.flatten.columns", "at:timestamp, day:date, price:decimal(2)");
        deployment.deploy(sink);
        deployment.eventually(() -> assertThat(tables.rows()).hasSize(4));

        assertThat(verify(0, both, "--split", "type")).contains("4 documents: no differences");
        assertThat(run(0, "schema")).contains(deployment.prefix + "all_user", "3 rows", "Drifted: age is");

        String columns = "--set=columns=" + sink.get("transforms.flatten.columns");
        verify(0, both, "--split", "type", "--values", columns);
        assertThat(verify(ExitCode.DIFFERENT, both, "--split", "type", "--values", columns, "--set=exclude=on"))
                .contains("all_user differs in on", ": 1 altered.");
        sink.put("transforms.flatten.columns", "age:timestamp");
        assertThat(deployment.validate(sink).toString()).contains("all_user.age", "couchflow reload");

        two.delete("b:c");
        verify(0, both, "--wait", "90s");

        deployment.stop(name);
        two.delete("a");
        assertThat(verify(ExitCode.DIFFERENT, both)).contains("\"" + two.name() + ":a\"", ": 1 extra.");
        verify(0, one.name());
        assertThat(verifyUnder("", ExitCode.REFUSED, both)).contains("but has for \"" + deployment.prefix + "all");
        assertThat(verify(ExitCode.USAGE, both, "--repair")).contains("only Couchflow's own");
    }
}
