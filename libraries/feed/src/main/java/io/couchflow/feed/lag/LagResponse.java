// SPDX-License-Identifier: Apache-2.0
package io.couchflow.feed.lag;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Enums;
import com.google.common.primitives.Longs;
import io.couchflow.feed.Lag;
import io.couchflow.feed.Position;
import io.couchflow.feed.health.Health;
import io.couchflow.feed.health.Problem;
import io.couchflow.json.JsonTree;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * A connector's lag by database, or by {@code topic-partition}. A plugin of 0.1.0 sends only the counts, the problem's
 * cause and {@code refused}.
 *
 * @param gone what has become of each database that is missing, or is no longer the one that was read
 * @param committed the offsets that the lags count from, or null if they are the request's
 * @param problem why some or all lags are missing
 * @param refused whether asking again would only repeat a mistake, such as a wrong password
 */
public record LagResponse(
        Map<String, Lag> lags,
        Map<String, String> gone,
        @Nullable Map<String, Position> committed,
        @Nullable Problem problem,
        boolean refused) {

    public static LagResponse failed(Problem problem, boolean refused) {
        return new LagResponse(Map.of(), Map.of(), null, problem, refused);
    }

    public static LagResponse unknown(String cause, String remedy) {
        return failed(new Problem(Health.UNKNOWN, cause, remedy), false);
    }

    public static LagResponse parse(String text) {
        JsonTree answer = LagRequest.read(text);
        Map<String, Lag> lags = new TreeMap<>();
        for (JsonTree lag : answer.path("lags").elements()) {
            boolean atLeast = Boolean.parseBoolean(lag.text("atLeast"));
            lags.put(
                    lag.text("name"),
                    new Lag(number(lag, "count"), atLeast, number(lag, "end"), number(lag, "oldestTime")));
        }
        Health health = Enums.getIfPresent(Health.class, answer.text("health")).or(Health.UNKNOWN);
        return new LagResponse(
                lags,
                answer.path("gone").texts(),
                answer.path("committed").isObject() ? LagRequest.positionsIn(answer) : null,
                answer.text("problem").isEmpty()
                        ? null
                        : new Problem(health, answer.text("problem"), answer.text("remedy")),
                Boolean.parseBoolean(answer.text("refused")));
    }

    String toJson() {
        List<Object> rows = new ArrayList<>();
        lags.forEach((name, lag) -> rows.add(Map.of(
                "name", name,
                "count", lag.count(),
                "atLeast", lag.atLeast(),
                "end", lag.end(),
                "oldestTime", lag.oldestTime())));
        Map<String, Object> fields = new HashMap<>(Map.of("lags", rows, "gone", gone, "refused", refused));
        if (committed != null) {
            fields.putAll(LagRequest.fieldsOf(committed));
        }
        if (problem != null) {
            fields.putAll(Map.of("problem", problem.cause(), "remedy", problem.remedy(), "health", problem.health()));
        }
        return new String(new JsonTree(fields).toJson(), UTF_8);
    }

    private static long number(JsonTree object, String field) {
        return Objects.requireNonNullElse(Longs.tryParse(object.text(field)), 0L);
    }
}
