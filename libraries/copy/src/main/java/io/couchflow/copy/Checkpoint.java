// SPDX-License-Identifier: Apache-2.0
package io.couchflow.copy;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonParser;
import com.google.common.collect.ImmutableMap;
import io.couchflow.errors.TargetException;
import io.couchflow.feed.Position;
import io.couchflow.json.Json;
import io.couchflow.json.JsonTree;
import java.io.IOException;
import java.util.Map;

/** Where a database's copy has got to, and what shaped it. It is stored as one JSON object. */
public record Checkpoint(Position position, ShapeSettings shape) {
    private static final String VERSION = "1";

    public static Checkpoint parse(String json) {
        JsonTree tree;
        try (JsonParser parser = Json.FACTORY.createParser(json)) {
            tree = JsonTree.read(parser);
        } catch (IOException e) {
            throw TargetException.refused(
                    "A checkpoint " + Json.fault(e) + ". Load the copy anew with the " + OptionNames.RESET + ".");
        }
        if (!tree.text("version").equals(VERSION)) {
            throw TargetException.refused(
                    "The checkpoint was written by a newer release of Couchflow. Upgrade this one.");
        }
        return new Checkpoint(
                Position.fromOffset(tree.path("offset").texts()),
                new ShapeSettings(tree.path("settings").texts()));
    }

    /** The name of the tables that a checkpoint's database shares, or nothing. A reset must get past a damaged one. */
    public static String into(String json) {
        try {
            return parse(json).shape().into();
        } catch (TargetException unreadable) {
            return "";
        }
    }

    public String toJson() {
        Map<String, Object> fields = ImmutableMap.of(
                "version", Integer.parseInt(VERSION), "offset", position.toOffset(), "settings", shape.settings());
        return new String(new JsonTree(fields).toJson(), UTF_8);
    }
}
