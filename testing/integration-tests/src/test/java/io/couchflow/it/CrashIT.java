// SPDX-License-Identifier: Apache-2.0
package io.couchflow.it;

import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;
import static org.assertj.core.api.Assertions.assertThat;

import io.couchflow.testkit.Churn;
import io.couchflow.testkit.Database;
import io.couchflow.testkit.Postgres;
import io.couchflow.testkit.RecordedCopy;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.TreeMap;
import org.junit.jupiter.api.Test;

/** The seed decides the writes and the faults, but not how they interleave. */
class CrashIT {
    private static final long SEED = Long.getLong("crash.seed", 1);
    private static final int FAULTS = Integer.getInteger("crash.faults", Mishap.values().length);

    @Test
    void theTablesEqualTheDatabasesAfterFaultsDuringWrites() throws SQLException {
        Random random = new Random(SEED);
        List<Mishap> plan = Mishap.plan(FAULTS, random);
        try (CrashSite site = new CrashSite()) {
            try (Churn north = Churn.movingOn(site.databases.get(0), random.nextLong());
                    Churn south = Churn.movingOn(site.databases.get(1), random.nextLong())) {
                site.awaitFlow();
                for (Mishap mishap : plan) {
                    report(mishap);
                    mishap.strike(site, random);
                    // Most faults meet a pipeline that is still recovering.
                    if (random.nextInt(20) == 0) {
                        site.awaitFlow();
                    }
                }
            }
            report("Seed " + SEED + ": " + new TreeMap<>(plan.stream().collect(groupingBy(kind -> kind, counting()))));

            site.awaitFlow();
            site.patiently("equal tables").untilAsserted(() -> {
                List<String> differences = differences(site);
                assertThat(differences.stream().limit(10))
                        .as("of %d differences", differences.size())
                        .isEmpty();
            });
            verify(site);
            site.checkTasks();
            site.restarts.forEach(trace -> report("Restarted after " + trace));
        }
    }

    private static List<String> differences(CrashSite site) throws SQLException {
        List<String> differences = new ArrayList<>();
        try (Connection connection = Postgres.shared().connect(site.tables.url)) {
            for (Database db : site.databases) {
                differences.addAll(
                        RecordedCopy.of(connection, "couch_" + db.name()).differences(db.documents(), "type"));
            }
        }
        return differences;
    }

    /** A sink that is still replaying older records may undo the equality for a while. */
    private static void verify(CrashSite site) {
        String text = CommandRun.of(List.of(
                        "verify",
                        "--url=" + site.couch.urlWithCredentials(),
                        "--db=north,south",
                        "--split=type",
                        "--wait=1m",
                        "--set=topic.prefix=couch_",
                        "--output=" + site.tables.urlWithCredentials(),
                        "--catalog-servers=" + site.kafka.bootstrapServers()))
                .endedWith(0);
        report(text);
        int documents =
                site.databases.stream().mapToInt(db -> db.documents().size()).sum();
        assertThat(text.replace(",", "")).contains(documents + " documents: no differences");
    }

    private static void report(Object event) {
        System.out.println(LocalTime.now(ZoneOffset.UTC) + " " + event);
    }
}
