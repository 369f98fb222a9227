// SPDX-License-Identifier: Apache-2.0
package io.couchflow.cli;

import io.couchflow.couchbase.source.GatewaySettings;
import io.couchflow.couchbase.source.GatewaySource;
import io.couchflow.couchdb.CouchDbSettings;
import io.couchflow.couchdb.CouchDbSource;
import io.couchflow.feed.Reporting;
import io.couchflow.feed.Share;
import io.couchflow.feed.Source;
import java.util.Objects;
import java.util.function.BiConsumer;
import org.apache.kafka.common.config.AbstractConfig;
import org.apache.kafka.common.config.ConfigDef;

/** The kind of server that the command copies from. */
enum Origin {
    COUCHDB("COUCH_URL", "http://localhost:5984"),
    SYNC_GATEWAY("SYNC_GATEWAY_URL", "http://localhost:4984");

    final String defaultUrl;

    Origin(String variable, String fallback) {
        this.defaultUrl = Objects.toString(System.getenv(variable), fallback);
    }

    ConfigDef definition() {
        return this == COUCHDB ? CouchDbSettings.definition() : GatewaySettings.definition();
    }

    void check(AbstractConfig config, BiConsumer<String, String> problems) {
        if (this == COUCHDB) {
            CouchDbSource.check(config, problems);
        } else {
            GatewaySource.check(config, problems);
        }
    }

    Source open(AbstractConfig config, Reporting reporting) {
        return this == COUCHDB
                ? new CouchDbSource(config, Share.ALL, reporting)
                : new GatewaySource(config, Share.ALL, reporting);
    }
}
