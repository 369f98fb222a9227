// SPDX-License-Identifier: Apache-2.0
package io.couchflow.copy;

import io.couchflow.couchbase.source.GatewaySettings;
import io.couchflow.couchbase.source.GatewaySource;
import io.couchflow.couchdb.CouchDbSettings;
import io.couchflow.couchdb.CouchDbSource;
import io.couchflow.feed.Source;
import io.couchflow.feed.SourceMessages;
import io.couchflow.feed.TaskAssignment;
import io.couchflow.tables.TableSettings;
import java.util.function.BiConsumer;
import org.apache.kafka.common.config.AbstractConfig;
import org.apache.kafka.common.config.ConfigDef;

/** The kind of server that is copied from. */
public enum SourceType {
    COUCHDB(CouchDbSettings.URL, CouchDbSettings.DATABASES),
    SYNC_GATEWAY(GatewaySettings.URL, GatewaySettings.KEYSPACES);

    public final String urlSetting;
    public final String databasesSetting;

    SourceType(String urlSetting, String databasesSetting) {
        this.urlSetting = urlSetting;
        this.databasesSetting = databasesSetting;
    }

    ConfigDef definition() {
        return TableSettings.defineColumns(
                this == COUCHDB ? CouchDbSettings.definition() : GatewaySettings.definition());
    }

    void check(AbstractConfig config, BiConsumer<String, String> problems) {
        if (this == COUCHDB) {
            CouchDbSource.check(config, problems);
        } else {
            GatewaySource.check(config, problems);
        }
    }

    Source open(AbstractConfig config, SourceMessages reporting) {
        return this == COUCHDB
                ? new CouchDbSource(config, TaskAssignment.ALL, reporting)
                : new GatewaySource(config, TaskAssignment.ALL, reporting);
    }
}
