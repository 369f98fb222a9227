// SPDX-License-Identifier: Apache-2.0
package io.couchflow.copy;

import io.couchflow.copy.elastic.ElasticDestination;
import io.couchflow.couchdb.CouchDbSettings;
import io.couchflow.feed.FeedSettings;
import io.couchflow.tables.TableSettings;
import org.apache.kafka.common.config.ConfigException;

/** Refuses the settings that a plan can hold, but that would do nothing where it is used. */
public final class UnusedSettings {
    private static final String CLUSTER_ONLY = "It is for a pipeline on Kafka Connect.";

    private UnusedSettings() {}

    /** For a copy that Couchflow writes itself. */
    public static void refuseInOwnCopy(CopyPlan plan, Destination destination) {
        refuse(plan, CLUSTER_ONLY, FeedSettings.TOPIC_PREFIX, FeedSettings.SHARED_TOPIC);
        refuseTaskSettings(plan, CLUSTER_ONLY);
        if (destination instanceof ElasticDestination) {
            refuse(
                    plan,
                    "In Elasticsearch, documents stay nested and have no columns.",
                    TableSettings.COLUMNS,
                    TableSettings.MAX_COLUMNS,
                    TableSettings.ASCII_NAMES);
        }
    }

    /** For a command that looks at a cluster's tables from outside. */
    public static void refuseBesideCluster(CopyPlan plan) {
        refuseTaskSettings(plan, "Use --catalog-servers, --catalog-topic and --catalog-config.");
    }

    private static void refuseTaskSettings(CopyPlan plan, String catalogRemedy) {
        refuse(
                plan,
                "It is for a source connector.",
                FeedSettings.HEARTBEAT_INTERVAL,
                FeedSettings.MAX_RECORD_BYTES,
                CouchDbSettings.DELETED_BODY);
        if (!plan.config().originalsWithPrefix(GivenSettings.CATALOG_PREFIX).isEmpty()) {
            throw unused("A " + GivenSettings.CATALOG_PREFIX + "* setting", catalogRemedy);
        }
    }

    private static void refuse(CopyPlan plan, String reason, String... settings) {
        for (String setting : settings) {
            if (plan.config().originals().containsKey(setting)) {
                throw unused(setting, reason);
            }
        }
    }

    private static ConfigException unused(String subject, String reason) {
        return new ConfigException(subject + " does nothing here. " + reason);
    }
}
