// SPDX-License-Identifier: Apache-2.0
package io.couchflow.feed.lag;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.jr.ob.JSON;
import com.google.common.collect.Maps;
import io.couchflow.feed.Position;
import io.couchflow.json.Json;
import io.couchflow.json.JsonTree;
import java.io.IOException;
import java.util.HashMap;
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
 * @param committed by database, or by {@code topic-partition}. It serves where the plugin cannot read the offsets.
 */
public record LagRequest(boolean ofSink, Map<String, Position> committed) {
    /** The setting that holds the request, and in the worker's reply the response. Its suffix is the format's version. */
    public static final String SETTING = "couchflow.lag.v1";

    public static LagRequest parse(String text) {
        JsonTree question = read(text);
        return new LagRequest(Boolean.parseBoolean(question.text("ofSink")), positionsIn(question));
    }

    public String toJson() {
        Map<String, Object> fields = new HashMap<>(fieldsOf(committed));
        fields.put("ofSink", ofSink);
        return new String(new JsonTree(fields).toJson(), UTF_8);
    }

    /** The marks stand apart, since a plugin of 0.1.0 knows only the seqs. */
    static Map<String, Object> fieldsOf(Map<String, Position> positions) {
        return Map.of(
                "committed", Maps.transformValues(positions, Position::seq),
                "marks", Maps.transformValues(positions, Position::marks));
    }

    static Map<String, Position> positionsIn(JsonTree message) {
        return Maps.toMap(
                message.path("committed").texts().keySet(),
                name -> new Position(
                        message.text("committed", name),
                        message.path("marks", name).texts()));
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
