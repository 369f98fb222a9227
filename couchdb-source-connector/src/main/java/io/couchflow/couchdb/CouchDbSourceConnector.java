// SPDX-License-Identifier: Apache-2.0
package io.couchflow.couchdb;

import com.google.common.collect.Sets;
import io.couchflow.feed.Position;
import io.couchflow.feed.Source;
import io.couchflow.feed.SourceMessages;
import io.couchflow.feed.TaskAssignment;
import io.couchflow.feed.connect.FeedConnector;
import io.couchflow.feed.connect.InitialOffsets;
import java.util.Map;
import java.util.Set;
import java.util.function.BiConsumer;
import org.apache.kafka.common.config.AbstractConfig;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.connect.connector.Task;
import org.apache.kafka.connect.source.ExactlyOnceSupport;

/** Follows CouchDB or Cloudant databases into Kafka topics. */
public final class CouchDbSourceConnector extends FeedConnector {
    @Override
    public ConfigDef config() {
        return CouchDbSettings.definition();
    }

    @Override
    public Class<? extends Task> taskClass() {
        return CouchDbSourceTask.class;
    }

    /** A poll is a whole page, and a page's seq resumes exactly behind it. */
    @Override
    public ExactlyOnceSupport exactlyOnceSupport(Map<String, String> connectorConfig) {
        return ExactlyOnceSupport.SUPPORTED;
    }

    @Override
    protected int usefulTasks(AbstractConfig config) {
        CouchDbSettings settings = new CouchDbSettings(config);
        return settings.regex() == null ? Math.max(1, settings.databases().size()) : Integer.MAX_VALUE;
    }

    @Override
    protected Set<String> startingFromNow(AbstractConfig config) {
        CouchDbSettings settings = new CouchDbSettings(config);
        if (!settings.since().equals(Seqs.NOW)) {
            return Set.of();
        }
        return Sets.union(
                Set.copyOf(settings.databases()),
                settings.regex() == null ? Set.of() : Set.of(InitialOffsets.MATCHING));
    }

    @Override
    protected void check(AbstractConfig config, BiConsumer<String, String> problems) {
        CouchDbSource.check(config, problems);
    }

    @Override
    protected Source source(AbstractConfig config, boolean hasOffsets) {
        return new CouchDbSource(
                CouchDbSource.withShortTimeout(config),
                TaskAssignment.ALL,
                SourceMessages.onWorker(warning -> {}),
                databases -> hasOffsets);
    }

    @Override
    protected void checkPosition(AbstractConfig config, String database, Position position)
            throws InterruptedException {
        CouchDbSource.checkPosition(config, database, position);
    }
}
