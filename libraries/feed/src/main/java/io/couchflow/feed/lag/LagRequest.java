// SPDX-License-Identifier: Apache-2.0
package io.couchflow.feed.lag;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.jr.ob.JSON;
import io.couchflow.json.Json;
import io.couchflow.json.JsonTree;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.config.Config;
import org.apache.kafka.common.config.ConfigException;
import org.apache.kafka.common.config.ConfigValue;

/**
 * Asks a source plugin how far committed offsets are behind. It travels as one more setting in a request to validate,
 * which is the one way to have a worker run a plugin's code on demand. So the worker's config providers, certificates
 * and network are used, no secret leaves it, and a connector that has failed or stopped is measured too.
 *
 * @param ofSink whether the offsets are a sink's, whose settings {@link TopicLags} reads
 * @param committed the seq by database, or the offset by {@code topic-partition}
 */
public record LagRequest(boolean ofSink, Map<String, String> committed) {
    /** The setting that holds the request, and in the worker's reply the response. Its suffix is the format's version. */
    public static final String SETTING = "couchflow.lag.v1";

    public static LagRequest parse(String text) {
        JsonTree question = read(text);

        return new LagRequest(
                Boolean.parseBoolean(question.text("ofSink")),
                question.path("committed").texts());
    }

    public String toJson() {
        return new String(new JsonTree(Map.of("ofSink", ofSink, "committed", committed)).toJson(), UTF_8);
    }

    /** The reply holds an error, so that no connector can be made with a config whose checks were skipped. */
    public static Config reply(LagResponse answer) {
        return new Config(List.of(new ConfigValue(
                SETTING,
                answer.toJson(),
                List.of(),
                List.of(SETTING + " is for `couchflow status` alone. Remove it."))));
    }

    static JsonTree read(String text) {
        try {
            return new JsonTree(JSON.std.anyFrom(text));
        } catch (IOException e) {
            throw new ConfigException(SETTING + " " + Json.fault(e) + ".");
        }
    }
}
