// SPDX-License-Identifier: Apache-2.0
package io.couchflow.cli.reload;

import com.google.common.collect.Maps;
import io.couchflow.cli.connect.Connector;
import io.couchflow.cli.console.Console;
import io.couchflow.copy.CopyPlan;
import io.couchflow.copy.Destination;
import io.couchflow.copy.TargetReader;
import io.couchflow.copy.UserFile;
import io.couchflow.copy.verify.Verification;
import io.couchflow.feed.SourceType;
import io.couchflow.feed.reconcile.DocumentComparison;
import io.couchflow.tables.catalog.Catalog;
import java.time.Duration;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import org.apache.kafka.common.config.ConfigException;

/** How many rows a reload would write to a sink's tables and remove from them, by comparing the two as verify does. */
public final class RowCounts implements Verification.Listener {
    /** The settings that tell how a worker reaches its servers. */
    private static final String WORKERS_OWN =
            "catalog\\..*|\\w+\\.(username|password|auth|tls|proxy|iam|api|token|headers?)\\b.*";

    private long written;
    private long removed;

    /** @param url the source's server, in place of the connector's address and login */
    static RowCounts of(
            Pipeline pipeline, String url, Set<String> databases, Catalog catalog, Destination target, Console console)
            throws InterruptedException {
        RowCounts counts = new RowCounts();
        CopyPlan plan = plan(pipeline, url).withProxyFrom(console.environment());
        try (TargetReader reader = target.inspect(true)) {
            new Verification(target, reader, counts, console::warn, false)
                    .ofStockSink(plan, databases, catalog, Duration.ZERO);
        }
        return counts;
    }

    private static CopyPlan plan(Pipeline pipeline, String url) {
        Map<String, String> config = pipeline.source().config();
        if (config.getOrDefault("feed", "").strip().equalsIgnoreCase("query")) {
            throw new ConfigException(
                    "The command cannot read the query feed, and so cannot count its rows. Leave out --url.");
        }
        SourceType type =
                SourceType.named(Connector.pluginOf(config).contains("SyncGateway") ? "syncgateway" : "couchdb");
        Set<String> known = type.definition().names();
        Map<String, String> settings =
                new HashMap<>(Maps.filterKeys(config, name -> known.contains(name) && !name.matches(WORKERS_OWN)));
        settings.put(type.urlSetting(), url);
        settings.putAll(Pipeline.splitOn(config));
        return CopyPlan.of(
                type,
                settings,
                pipeline.chain()
                        .script()
                        .map(text -> new UserFile("the script", text))
                        .orElse(null));
    }

    @Override
    public void compared(DocumentComparison document) {
        written += document.isLive() ? 1 : 0;
    }

    @Override
    public void differs(DocumentComparison document) {
        boolean keepsOne = document.isLive() && document.difference() != DocumentComparison.Difference.MISPLACED;
        removed += Math.max(0, document.rows().size() - (keepsOne ? 1 : 0));
    }

    public static String describe(long written, long removed) {
        return String.format(Locale.ROOT, "would write %s and remove %,d.", Console.count(written, "row"), removed);
    }

    @Override
    public String toString() {
        return describe(written, removed);
    }
}
