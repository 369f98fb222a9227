// SPDX-License-Identifier: Apache-2.0
package io.couchflow.copy;

import com.google.common.collect.Iterables;
import io.couchflow.errors.SettingsException;
import io.couchflow.feed.FeedSettings;
import io.couchflow.feed.SourceType;
import java.util.List;

/** Refuses the settings that a plan can hold, but that would do nothing where it is used. */
public final class UnusedSettings {
    private static final String CLUSTER_ONLY = "It is for a pipeline on Kafka Connect.";

    private UnusedSettings() {}

    /** For a copy that Couchflow writes itself. */
    public static void refuseInOwnCopy(CopyPlan plan, Destination destination) {
        refuse(plan, CLUSTER_ONLY, List.of(FeedSettings.TOPIC_PREFIX));
        refuseTaskSettings(plan, CLUSTER_ONLY);
        destination.refuseUnusedSettings(plan);
    }

    /** For a pipeline on Kafka Connect. */
    public static void refuseOnCluster(CopyPlan plan) {
        if (plan.keepsHistory()) {
            throw unused(CopyPlan.HISTORY, "A stock sink cannot keep one. The command does, in SQL databases.");
        }
    }

    /** Refuses what only a source connector would use. The remedy is for a {@code catalog.*} setting. */
    public static void refuseTaskSettings(CopyPlan plan, String catalogRemedy) {
        refuse(
                plan,
                "It is for a source connector.",
                Iterables.concat(
                        List.of(
                                FeedSettings.HEARTBEAT_INTERVAL,
                                FeedSettings.MAX_RECORD_BYTES,
                                FeedSettings.RECONCILE_TOPICS),
                        plan.sourceType().settingsWith(SourceType.Trait.CONNECTOR_ONLY)));
        if (!plan.config().originalsWithPrefix(GivenSettings.CATALOG_PREFIX).isEmpty()) {
            throw unused("A " + GivenSettings.CATALOG_PREFIX + "* setting", catalogRemedy);
        }
    }

    public static void refuse(CopyPlan plan, String reason, Iterable<String> settings) {
        for (String setting : settings) {
            if (plan.config().originals().containsKey(setting)) {
                throw unused(setting, reason);
            }
        }
    }

    private static SettingsException unused(String subject, String reason) {
        return new SettingsException(subject + " does nothing here. " + reason);
    }
}
