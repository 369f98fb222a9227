// SPDX-License-Identifier: Apache-2.0
package io.couchflow.couchdb;

import io.couchflow.feed.Source;
import io.couchflow.feed.SourceMessages;
import io.couchflow.feed.TaskAssignment;
import io.couchflow.feed.connect.FeedTask;
import java.util.function.Consumer;
import org.apache.kafka.common.config.AbstractConfig;
import org.apache.kafka.common.config.ConfigDef;

/** Reads a share of the connector's databases. */
public final class CouchDbSourceTask extends FeedTask {
    @Override
    protected ConfigDef definition() {
        return CouchDbSettings.definition();
    }

    @Override
    protected Source source(AbstractConfig config, TaskAssignment assignment, Consumer<String> warnings) {
        // Under "now" the starting offsets are stored by this time, so a database without one is new.
        return new CouchDbSource(config, assignment, SourceMessages.onWorker(warnings), databases -> true);
    }
}
