// SPDX-License-Identifier: Apache-2.0
package io.couchflow.feed;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.hash.Hashing;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/** One task's part of a connector's databases. Each database has exactly one owner. */
public record TaskAssignment(int index, int count) {
    public static final TaskAssignment ALL = new TaskAssignment(0, 1);

    private static final String INDEX = "couchflow.task.index";
    private static final String COUNT = "couchflow.task.count";

    public static TaskAssignment of(Map<String, String> taskConfig) {
        return new TaskAssignment(
                Integer.parseInt(taskConfig.getOrDefault(INDEX, "0")),
                Integer.parseInt(taskConfig.getOrDefault(COUNT, "1")));
    }

    public Map<String, String> addTo(Map<String, String> connectorConfig) {
        Map<String, String> taskConfig = new HashMap<>(connectorConfig);
        taskConfig.put(INDEX, Integer.toString(index));
        taskConfig.put(COUNT, Integer.toString(count));
        return taskConfig;
    }

    /** This task's part of a fixed list, by round robin. */
    public List<String> of(List<String> databases) {
        return IntStream.range(0, databases.size())
                .filter(i -> i % count == index)
                .mapToObj(databases::get)
                .toList();
    }

    /** Decides by the name alone, so that tasks agree on a new database without a rebalance. */
    public boolean owns(String database) {
        return Math.floorMod(
                        Hashing.murmur3_32_fixed().hashString(database, UTF_8).asInt(), count)
                == index;
    }
}
