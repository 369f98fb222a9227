// SPDX-License-Identifier: Apache-2.0
package io.couchflow.cli.connect;

import com.google.common.base.Splitter;
import io.couchflow.couchbase.source.GatewaySettings;
import io.couchflow.couchdb.CouchDbSettings;
import io.couchflow.feed.FeedSettings;
import io.couchflow.tables.TableSettings;
import io.couchflow.tables.catalog.Catalog;
import io.couchflow.tables.catalog.MemoryCatalogLog;
import io.couchflow.tables.catalog.Route;
import io.couchflow.tables.catalog.TableNames;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.regex.PatternSyntaxException;

/**
 * The topics that a Couchflow source writes or may come to write, as far as its settings tell.
 *
 * @param stems how the names begin that a split or a regex has yet to decide
 */
public record SourceTopics(List<String> names, List<String> stems) {
    private static final Splitter LIST = Splitter.on(',').trimResults().omitEmptyStrings();

    /** What every match of a regex without alternatives begins with. */
    private static final Pattern LITERAL_START = Pattern.compile("\\^?(?!.*\\|)((?:[\\w-](?![?*{]))*).*");

    public static SourceTopics of(Map<String, String> source) {
        String prefix = text(source, FeedSettings.TOPIC_PREFIX);
        String shared = text(source, FeedSettings.SHARED_TOPIC);
        List<String> databases = LIST.splitToList(
                shared.isEmpty()
                        ? text(source, CouchDbSettings.DATABASES) + "," + text(source, GatewaySettings.KEYSPACES)
                        : shared);
        List<String> names =
                databases.stream().map(name -> TableNames.topic(prefix, name)).toList();
        List<String> stems = new ArrayList<>();
        if (isSet(source, TableSettings.SPLIT_FIELD) || isSet(source, TableSettings.SPLIT_ID_PATTERN)) {
            names.forEach(name -> stems.add(name + "_"));
        }
        String regex = text(source, CouchDbSettings.DATABASES_REGEX);
        if (shared.isEmpty() && (!regex.isEmpty() || names.isEmpty())) {
            // The query feed's keyspaces begin with their bucket.
            Matcher start = LITERAL_START.matcher(regex.isEmpty() ? text(source, "couchbase.bucket") : regex);
            stems.add(prefix + (start.matches() ? start.group(1) : ""));
        }
        boolean rows = source.entrySet().stream()
                .anyMatch(setting -> setting.getKey().endsWith(".type")
                        && setting.getValue().strip().endsWith("FlattenDocument"));
        return rows
                ? new SourceTopics(
                        names.stream().map(SourceTopics::tableName).toList(),
                        stems.stream().map(SourceTopics::tableStem).toList())
                : new SourceTopics(names, stems);
    }

    /** Whether a sink's subscription takes in one of them. */
    public boolean areReadBy(Map<String, String> sink) {
        String regex = text(sink, "topics.regex");
        if (regex.isEmpty()) {
            return LIST.splitToStream(text(sink, "topics"))
                    .anyMatch(topic -> names.contains(topic) || stems.stream().anyMatch(topic::startsWith));
        }
        try {
            Pattern pattern = Pattern.compile(regex);
            // A matcher that ran out of text could match a longer one.
            return names.stream().anyMatch(pattern.asMatchPredicate())
                    || stems.stream().map(pattern::matcher).anyMatch(stem -> stem.matches() || stem.hitEnd());
        } catch (PatternSyntaxException e) {
            return false;
        }
    }

    /** How the tables begin whose topics begin like this. */
    private static String tableStem(String topicStem) {
        String stem = topicStem.substring(0, Math.min(topicStem.length(), PipelinePayloads.UNCUT_CHARS));
        return tableName(stem + "x").replaceFirst("x$", "");
    }

    private static String tableName(String topic) {
        return new Catalog(new MemoryCatalogLog(), TableNames.CLUSTER)
                .table(Route.of(topic, null))
                .name();
    }

    /** On the source itself, or on a transform. */
    private static boolean isSet(Map<String, String> source, String setting) {
        return source.keySet().stream()
                .anyMatch(name -> (name.equals(setting) || name.endsWith("." + setting))
                        && !text(source, name).isEmpty());
    }

    private static String text(Map<String, String> config, String setting) {
        return config.getOrDefault(setting, "").strip();
    }
}
