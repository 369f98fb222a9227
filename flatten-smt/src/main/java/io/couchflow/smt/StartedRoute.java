// SPDX-License-Identifier: Apache-2.0
package io.couchflow.smt;

import io.couchflow.plugin.RecordHeaders;
import io.couchflow.tables.TableSettings;
import io.couchflow.tables.catalog.CatalogRetry;
import io.couchflow.tables.catalog.CatalogTopic;
import io.couchflow.tables.catalog.Table;
import io.couchflow.tables.flatten.Redactor;
import io.couchflow.tables.flatten.UnmatchedPathCheck;
import io.couchflow.tables.flatten.UnmatchedPaths;
import io.couchflow.tables.routing.Split;
import io.couchflow.tables.routing.TopicCreator;
import io.couchflow.values.ConnectJson;
import io.couchflow.values.ConnectRecords;
import java.util.List;
import org.apache.kafka.common.config.AbstractConfig;
import org.apache.kafka.connect.connector.ConnectRecord;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A {@link RouteDocument} that has its catalog. */
final class StartedRoute implements CatalogTransform.Started {
    private static final Logger LOG = LoggerFactory.getLogger(RouteDocument.class);

    private final TableChoice tables;
    private final Redactor redactor;
    private final @Nullable TopicCreator topics;
    private final UnmatchedPathCheck paths;

    StartedRoute(AbstractConfig config, CatalogRetry retry) {
        CatalogTopic catalog = TableSettings.catalog(config).orElseThrow();
        this.redactor = TableSettings.redactor(config);
        this.topics = TopicCreator.of(config, catalog, retry, LOG::warn).orElse(null);
        this.paths = new UnmatchedPathCheck(new UnmatchedPaths(List.of(), redactor), LOG::warn);
        this.tables = new TableChoice(TableSettings.split(config), false, catalog.open(retry), true);
    }

    @Override
    public <R extends ConnectRecord<R>> R apply(R record) {
        boolean masked = DocumentRecord.checkMaskedOnce(record, redactor);
        DocumentRecord change = DocumentRecord.of(record, ConnectJson.EXACT);
        byte[] json = change.json();
        Table table = tables.of(record, change, json == null);
        String topic = tables.split() instanceof Split.None ? record.topic() : table.topic();
        if (topics != null) {
            topics.ensure(topic);
        }
        R routed = record.newRecord(
                topic,
                record.kafkaPartition(),
                record.keySchema(),
                record.key(),
                record.valueSchema(),
                record.value(),
                record.timestamp());
        if (redactor.isEmpty()) {
            return routed;
        }
        routed.headers().remove(RecordHeaders.REDACTED);
        routed.headers().addString(RecordHeaders.REDACTED, masked ? RecordHeaders.MASKED : RecordHeaders.EXCLUDED);
        if (json == null || record.headers().lastWithName(RecordHeaders.DELETED) != null) {
            return routed;
        }
        paths.observe(table.fieldCount() == 0, json);
        return ConnectRecords.withDocument(routed, redactor.apply(change.key().documentId(), json));
    }

    @Override
    public void close() {
        paths.finish();
        if (topics != null) {
            topics.close();
        }
        tables.catalog().close();
    }
}
