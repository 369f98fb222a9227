// SPDX-License-Identifier: Apache-2.0
package io.couchflow.couchbase.source;

import io.couchflow.feed.Source;
import io.couchflow.feed.SourceMessages;
import io.couchflow.feed.SourceType;
import io.couchflow.feed.TaskAssignment;
import java.util.Set;
import java.util.function.BiConsumer;
import org.apache.kafka.common.config.AbstractConfig;
import org.apache.kafka.common.config.ConfigDef;

/** Sync Gateway's REST feed, for the command and the Java API. */
public final class GatewaySourceType implements SourceType {
    @Override
    public String name() {
        return "syncgateway";
    }

    @Override
    public String databasesSetting() {
        return GatewaySettings.KEYSPACES;
    }

    @Override
    public ConfigDef definition() {
        return GatewaySettings.definition();
    }

    @Override
    public Set<String> settingsWith(Trait trait) {
        return trait == Trait.DATA_NAMES || trait == Trait.SHAPES_COPY ? Set.of(GatewaySettings.CHANNELS) : Set.of();
    }

    @Override
    public void check(AbstractConfig config, BiConsumer<String, String> problems) {
        GatewayValidator.check(config, problems);
    }

    @Override
    public Source open(AbstractConfig config, SourceMessages messages) {
        return new GatewaySource(new GatewaySettings(config), TaskAssignment.ALL, messages);
    }
}
