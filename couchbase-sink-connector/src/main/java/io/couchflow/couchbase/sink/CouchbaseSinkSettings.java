// SPDX-License-Identifier: Apache-2.0
package io.couchflow.couchbase.sink;

import com.couchbase.client.core.msg.kv.DurabilityLevel;
import io.couchflow.couchbase.connection.ConnectionSettings;
import io.couchflow.settings.Validators;
import io.couchflow.sink.EnumSettings;
import io.couchflow.sink.SinkSettings;
import java.util.Map;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.common.config.ConfigDef.Importance;

/** All of the sink's settings. */
final class CouchbaseSinkSettings extends SinkSettings {
    static final String MODE = "write.mode";
    static final String DURABILITY = "couchbase.durability";
    static final String MAX_IN_FLIGHT = "max.in.flight";

    enum Mode {
        UPSERT,
        INSERT,
        REPLACE
    }

    CouchbaseSinkSettings(Map<String, String> properties) {
        super(definition(), properties);
    }

    static ConfigDef definition() {
        ConfigDef def = CouchbaseTopicSettings.define(ConnectionSettings.define(new ConfigDef()))
                .define(
                        MODE,
                        ConfigDef.Type.STRING,
                        "upsert",
                        EnumSettings.validator(Mode.class),
                        Importance.MEDIUM,
                        "`upsert`, `insert` to refuse an id that exists, or `replace` to refuse one that does not.")
                .define(
                        DURABILITY,
                        ConfigDef.Type.STRING,
                        "none",
                        EnumSettings.validator(DurabilityLevel.class),
                        Importance.MEDIUM,
                        "`none`, `majority`, `majority_and_persist_to_active` or `persist_to_majority`.")
                .define(
                        MAX_IN_FLIGHT,
                        ConfigDef.Type.INT,
                        1024,
                        Validators.atLeast(1),
                        Importance.LOW,
                        "How many documents a task writes at once.");
        return defineDelivery(def);
    }

    ConnectionSettings connection() {
        return new ConnectionSettings(config);
    }

    Mode mode() {
        return EnumSettings.parse(Mode.class, config.getString(MODE));
    }

    DurabilityLevel durability() {
        return EnumSettings.parse(DurabilityLevel.class, config.getString(DURABILITY));
    }

    int maxInFlight() {
        return config.getInt(MAX_IN_FLIGHT);
    }
}
