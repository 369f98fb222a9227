// SPDX-License-Identifier: Apache-2.0
package io.couchflow.tables.catalog;

import io.couchflow.plugin.RecordHeaders;
import java.util.function.Predicate;
import java.util.regex.Pattern;

/** Names tables, and the topics that carry their documents. */
public enum TableNames {
    /** For a target that Couchflow writes itself, where its own tables begin with {@code couchflow_}. */
    LOCAL,
    /** For a stock sink. It names a table after the record's topic, so the name is ASCII. */
    CLUSTER;

    private static final int MAX_TOPIC_CHARS = 249;
    private static final Pattern NOT_IN_A_TOPIC = Pattern.compile("[^a-zA-Z0-9._-]");

    /** The topic of a database's documents. Different databases get different topics. */
    public static String topic(String prefix, String database) {
        String wanted = prefix + database;
        String legal = ascii(wanted);
        boolean usable = legal.equals(wanted)
                && !wanted.equals(RecordHeaders.HEARTBEAT_TOPIC)
                && !wanted.equals(CatalogTopic.DEFAULT_NAME);
        return Identifiers.unique(legal, "", MAX_TOPIC_CHARS, database, name -> !usable && name.equals(legal));
    }

    CatalogEntry.NewTable name(Route route, Predicate<String> taken) {
        String suffix = route.value() == null ? "" : "_" + route.value().replace("-", "");
        String stem = unreserved(Identifiers.plain(route.base().replace("-", "") + suffix));
        String name = Identifiers.unique(
                this == LOCAL ? stem : ascii(stem), "", Identifiers.MAX_BYTES, route.identity(), taken);
        if (this == LOCAL) {
            return new CatalogEntry.NewTable(route, name, name);
        }
        String topic = ascii(route.base() + (suffix.isEmpty() ? "" : Identifiers.plain(suffix)));
        return new CatalogEntry.NewTable(
                route, name, Identifiers.unique(topic, "", MAX_TOPIC_CHARS, route.identity(), taken));
    }

    /** No topic is named after a view, so its name need not be ASCII. */
    String viewName(String stem, String identity, Predicate<String> taken) {
        return Identifiers.unique(unreserved(stem), "", Identifiers.MAX_BYTES, identity, taken);
    }

    private String unreserved(String stem) {
        return stem.startsWith("sqlite_") || (this == LOCAL && stem.startsWith("couchflow_")) ? "_" + stem : stem;
    }

    private static String ascii(String name) {
        return NOT_IN_A_TOPIC.matcher(name).replaceAll("_");
    }
}
