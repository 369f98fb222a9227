// SPDX-License-Identifier: Apache-2.0
package io.couchflow.it;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.InstanceOfAssertFactories.STRING;

import io.couchflow.testkit.CouchDb;
import io.couchflow.testkit.Database;
import io.couchflow.testkit.Postgres;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Maps, declared types and masks behind a stock sink. */
class ShapedTablesIT {
    @RegisterExtension
    final Deployment deployment = new Deployment();

    private final Database db = CouchDb.shared().createDatabase();
    private final String postgres = Postgres.shared().createDatabase();

    @Test
    void maskedValuesNeverReachKafkaAndStillJoinThroughAMapsView() {
        db.put("""
                {"_id":"p","type":"person","phone":"secret-of-a-phone","pin":"secret-of-a-pin"}""", """
                {"_id":"r","type":"report","form":"visit","at":"1530978315","calls":{"2024-01-01":{"phone":"secret-of-a-phone"}}}""");
        Map<String, String> source = deployment.couchDbSource(db);
        source.putAll(Map.of(
                "split.field", "form,type", "mask", "**.phone", "mask.key", "secret-of-a-mask", "exclude", "**.pin"));
        deployment.deploy(source);
        Map<String, String> sink = deployment.postgresqlSink(postgres);
        sink.put("transforms.flatten.columns", "at:timestamp(seconds)");
        deployment.deploy(sink);
        String table = deployment.prefix + db.name();

        deployment.eventually(() -> assertThat(row("SELECT v.at FROM " + table + "_visit v, " + table + "_person"))
                .startsWith("2018-07-07 15:45:15"));
        deployment.couchflow(Postgres.shared().withCredentials(postgres), "views", "--once");
        assertThat(row("SELECT calls_key FROM " + table + "_visit_x_calls JOIN " + table
                        + "_person ON phone = calls_phone"))
                .isEqualTo("2024-01-01");
        for (String topic : List.of(table + "_person", table + "_visit")) {
            assertThat(Topics.read(topic))
                    .singleElement()
                    .extracting(record -> String.valueOf(record.value()), STRING)
                    .contains("phone")
                    .doesNotContain("secret-of-");
        }
    }

    private String row(String sql) {
        try (Connection connection = Postgres.shared().connect(postgres);
                Statement statement = connection.createStatement();
                ResultSet row = statement.executeQuery(sql)) {
            return row.next() ? row.getString(1) : "no row";
        } catch (SQLException notMadeYet) {
            return notMadeYet.getMessage();
        }
    }
}
