// SPDX-License-Identifier: Apache-2.0
package io.couchflow.it;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.hash.HashFunction;
import com.google.common.hash.Hashing;
import io.couchflow.testkit.Churn;
import io.couchflow.testkit.Database;
import io.couchflow.testkit.Postgres;
import io.couchflow.testkit.RecordedCopy;
import java.io.IOException;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import org.junit.jupiter.api.Test;

/** The seed decides the writes and the faults, but not how they interleave. */
class CrashIT {
    private static final long SEED = Long.getLong("crash.seed", 1);
    private static final int FAULTS = Integer.getInteger("crash.faults", Mishap.values().length);

    @Test
    void theTablesEqualTheDatabasesAfterFaultsDuringWrites() throws IOException {
        Random random = new Random(SEED);
        List<Mishap> plan = Mishap.plan(FAULTS, random);
        try (CrashSite site = new CrashSite(random.nextLong())) {
            List<Churn> writers = site.databases.stream()
                    .map(db -> Churn.movingOn(db, random.nextLong()))
                    .toList();
            try (Churn north = writers.get(0);
                    Churn south = writers.get(1)) {
                site.awaitFlow();
                for (Mishap mishap : plan) {
                    if (mishap == Mishap.RELOAD) {
                        // A reload would mend the rows that earlier faults left wrong.
                        north.whilePaused(() -> south.whilePaused(() -> assertExact(site)));
                    }
                    report(mishap);
                    mishap.strike(site, random);
                    // Most faults meet a pipeline that is still recovering.
                    if (random.nextInt(20) == 0) {
                        site.awaitFlow();
                    }
                }
            }
            report("Seed " + SEED + ": " + new TreeMap<>(plan.stream().collect(groupingBy(kind -> kind, counting()))));

            assertExact(site);
            verify(site);
            site.checkTasks();
            site.restarts.forEach(trace -> report("Restarted after " + trace));
        }
    }

    private static void assertExact(CrashSite site) {
        report("Comparing");
        site.awaitFlow();
        site.databases.forEach(site.cluster()::awaitConvergence);
        site.patiently("equal tables").pollInterval(Duration.ofSeconds(2)).untilAsserted(() -> {
            List<String> differences = differences(site);
            assertThat(differences.stream().limit(10))
                    .as("of %d differences", differences.size())
                    .isEmpty();
        });
    }

    private static List<String> differences(CrashSite site) throws SQLException {
        List<String> differences = new ArrayList<>();
        try (Connection connection = Postgres.shared().connect(site.tables.url)) {
            for (Database db : site.databases) {
                differences.addAll(
                        RecordedCopy.of(connection, "couch_" + db.name()).differences(masked(db.documents()), "type"));
            }
        }
        return differences;
    }

    private static Map<String, JsonNode> masked(Map<String, JsonNode> documents) {
        HashFunction mask = Hashing.hmacSha256(CrashSite.MASK_KEY.getBytes(UTF_8));
        for (JsonNode document : documents.values()) {
            if (document.has(Churn.SECRET_FIELD)) {
                String secret = document.get(Churn.SECRET_FIELD).asText();
                ((ObjectNode) document)
                        .put(Churn.SECRET_FIELD, mask.hashString(secret, UTF_8).toString());
            }
        }
        return documents;
    }

    /** A sink that is still replaying older records may undo the equality for a while. */
    private static void verify(CrashSite site) {
        String text = site.couchflow(
                "verify",
                "--url=" + site.cluster().urlWithCredentials(),
                "--db=north,south",
                "--split=type",
                "--wait=1m",
                "--set=topic.prefix=couch_",
                "--output=" + site.tables.urlWithCredentials(),
                "--catalog-servers=" + site.kafka.bootstrapServers());
        report(text);
        int documents =
                site.databases.stream().mapToInt(db -> db.documents().size()).sum();
        assertThat(text.replace(",", "")).contains(documents + " documents: no differences");
    }

    private static void report(Object event) {
        System.out.println(LocalTime.now(ZoneOffset.UTC) + " " + event);
    }
}
