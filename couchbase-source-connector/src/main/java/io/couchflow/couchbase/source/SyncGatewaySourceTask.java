// SPDX-License-Identifier: Apache-2.0
package io.couchflow.couchbase.source;

import io.couchflow.feed.Source;
import io.couchflow.feed.TaskAssignment;
import io.couchflow.feed.connect.FeedTask;
import java.util.function.Consumer;
import org.apache.kafka.common.config.AbstractConfig;
import org.apache.kafka.common.config.ConfigDef;

/** Reads a share of the connector's keyspaces. */
public final class SyncGatewaySourceTask extends FeedTask {
    @Override
    protected ConfigDef definition() {
        return SyncGatewaySourceConnector.definition();
    }

    @Override
    protected Source source(AbstractConfig config, TaskAssignment assignment, Consumer<String> warnings) {
        return SyncGatewaySourceConnector.source(config, assignment, warnings);
    }
}
