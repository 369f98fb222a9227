// SPDX-License-Identifier: Apache-2.0
package io.couchflow.it;

import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;
import static org.assertj.core.api.Assertions.assertThat;

import io.couchflow.it.ClusterFault.Step;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Random;
import java.util.TreeMap;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.CleanupMode;
import org.junit.jupiter.api.io.TempDir;

/** The seed decides the writes, the faults and what the copies do meanwhile, but not how they interleave. */
class ClusterIT {
    private static final long SEED = Long.getLong("cluster.seed", 1);
    private static final int FAULTS = Integer.getInteger("cluster.faults", ClusterFault.usualCount());
    private static final Duration FREEZE = Duration.ofSeconds(FAULTS > ClusterFault.usualCount() ? 100 : 4);
    /** The script of another build of the command. */
    private static final String COMMAND = System.getProperty("cluster.command");

    @RegisterExtension
    private final Deployment deployment = new Deployment();

    @Test
    void everyCopyEqualsTheDatabaseAfterEachFault(@TempDir(cleanup = CleanupMode.ON_SUCCESS) Path folder)
            throws IOException {
        Path command = COMMAND == null
                ? Project.unpack(Project.archive("cli"), folder.resolve("command"))
                        .resolve("bin/couchflow")
                : Path.of(COMMAND);
        Random random = new Random(SEED);
        List<Step> plan = ClusterFault.plan(FAULTS, random);
        try (ClusterSite site = new ClusterSite(command, folder, deployment, random.nextLong())) {
            report("CouchDB " + site.cluster.version() + ", with the copies and their logs in " + folder);
            site.startCopies();
            assertExact(site, "the first load");
            for (Step step : plan) {
                report(step);
                site.strike(step, FREEZE, random);
                // The next fault could hide a wrong row, by a repair, a fresh start or a replay of the feed.
                assertExact(site, step);
            }
            report("Seed " + SEED + ", " + site.database.documents().size() + " documents: "
                    + new TreeMap<>(plan.stream().collect(groupingBy(Step::fault, counting()))));
        }
    }

    private static void assertExact(ClusterSite site, Object after) {
        site.cluster.awaitConvergence(site.database);
        Oracle oracle = Oracle.of(site.cluster, site.database);
        site.patiently("equal copies")
                .untilAsserted(() -> assertThat(site.copies.stream().flatMap(copy -> {
                            List<String> found = copy.differences(oracle);
                            return found.stream().limit(3).map(one -> copy + ", of " + found.size() + ": " + one);
                        }))
                        .as("after %s", after)
                        .isEmpty());
    }

    private static void report(Object event) {
        System.out.println(LocalTime.now(ZoneOffset.UTC) + " " + event);
    }
}
