// SPDX-License-Identifier: Apache-2.0
package io.couchflow.couchbase.source;

import io.couchflow.feed.Position;
import io.couchflow.feed.Source;
import io.couchflow.feed.SourceMessages;
import io.couchflow.feed.TaskAssignment;
import io.couchflow.feed.connect.FeedConnector;
import io.couchflow.settings.Validators;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import org.apache.kafka.common.config.AbstractConfig;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.common.config.ConfigDef.Importance;
import org.apache.kafka.connect.connector.Task;
import org.apache.kafka.connect.source.ExactlyOnceSupport;
import org.jspecify.annotations.Nullable;

/** Follows Sync Gateway's sequences into Kafka topics, through its REST feed or its index in the bucket. */
public final class SyncGatewaySourceConnector extends FeedConnector {
    private static final String FEED = "feed";

    static ConfigDef definition() {
        return QuerySettings.define(
                GatewaySettings.definition()
                        .define(
                                FEED,
                                ConfigDef.Type.STRING,
                                "rest",
                                Validators.oneOf("rest", "query"),
                                Importance.HIGH,
                                "`rest` reads the gateway's `_changes`. `query` reads its index in the bucket, without the gateway."));
    }

    static boolean isQuery(@Nullable String feed) {
        return feed != null && feed.strip().equalsIgnoreCase("query");
    }

    static boolean isQuery(AbstractConfig config) {
        return isQuery(config.getString(FEED));
    }

    @Override
    public ConfigDef config() {
        return definition();
    }

    @Override
    public Class<? extends Task> taskClass() {
        return SyncGatewaySourceTask.class;
    }

    /** After a restart, the query feed's rescans send again what they no longer know to have been sent. */
    @Override
    public ExactlyOnceSupport exactlyOnceSupport(Map<String, String> connectorConfig) {
        return isQuery(connectorConfig.get(FEED)) ? ExactlyOnceSupport.UNSUPPORTED : ExactlyOnceSupport.SUPPORTED;
    }

    @Override
    protected int usefulTasks(AbstractConfig config) {
        return isQuery(config)
                ? new QuerySettings(config).keyspaces().size()
                : Math.max(1, new GatewaySettings(config).keyspaces().size());
    }

    @Override
    protected void check(AbstractConfig config, BiConsumer<String, String> problems) {
        if (isQuery(config)) {
            QuerySource.check(config, problems);
        } else {
            GatewayValidator.check(config, problems);
        }
    }

    @Override
    protected Source source(AbstractConfig config, boolean hasOffsets) {
        return source(
                isQuery(config) ? config : new GatewaySettings(config).http().withShortTimeout(definition()),
                TaskAssignment.ALL,
                warning -> {});
    }

    static Source source(AbstractConfig config, TaskAssignment assignment, Consumer<String> warnings) {
        List<String> unused = settingsOfOtherFeed(config);
        if (!unused.isEmpty()) {
            warnings.accept("With feed=" + (isQuery(config) ? "query" : "rest") + ", these settings have no effect: "
                    + String.join(", ", unused) + ".");
        }
        SourceMessages messages = SourceMessages.onWorker(warnings);
        return isQuery(config)
                ? new QuerySource(new QuerySettings(config), assignment, messages)
                : new GatewaySource(new GatewaySettings(config), assignment, messages);
    }

    private static List<String> settingsOfOtherFeed(AbstractConfig config) {
        String prefixes = isQuery(config) ? "syncgateway" : "couchbase|query";
        return definition().names().stream()
                .filter(name -> name.matches("(" + prefixes + ")\\..*")
                        && config.originals().containsKey(name))
                .sorted()
                .toList();
    }

    @Override
    protected void checkPosition(AbstractConfig config, String keyspace, Position position)
            throws InterruptedException {
        if (isQuery(config)) {
            QuerySource.checkPosition(config, keyspace, position);
        } else {
            GatewaySource.checkPosition(config, keyspace, position);
        }
    }
}
