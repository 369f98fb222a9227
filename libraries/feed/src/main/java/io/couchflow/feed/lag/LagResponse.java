// SPDX-License-Identifier: Apache-2.0
package io.couchflow.feed.lag;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.couchflow.feed.Lag;
import io.couchflow.json.JsonTree;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * A connector's lag by database, or by {@code topic-partition}.
 *
 * @param problem why some or all are missing, or an empty text
 * @param refused whether asking again would only repeat a mistake, such as a wrong password
 */
public record LagResponse(Map<String, Lag> lags, String problem, boolean refused) {
    public static LagResponse unknown(String problem) {
        return new LagResponse(Map.of(), problem, false);
    }

    public static LagResponse parse(String text) {
        JsonTree answer = LagRequest.read(text);
        Map<String, Lag> lags = new TreeMap<>();
        for (JsonTree lag : answer.path("lags").elements()) {
            lags.put(
                    lag.text("name"),
                    new Lag(Long.parseLong(lag.text("count")), Boolean.parseBoolean(lag.text("atLeast"))));
        }
        return new LagResponse(lags, answer.text("problem"), Boolean.parseBoolean(answer.text("refused")));
    }

    public String toJson() {
        List<Object> rows = new ArrayList<>();
        lags.forEach((name, lag) -> rows.add(Map.of("name", name, "count", lag.count(), "atLeast", lag.atLeast())));
        return new String(new JsonTree(Map.of("lags", rows, "problem", problem, "refused", refused)).toJson(), UTF_8);
    }
}
