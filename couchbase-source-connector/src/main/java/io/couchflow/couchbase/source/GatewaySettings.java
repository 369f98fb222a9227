// SPDX-License-Identifier: Apache-2.0
package io.couchflow.couchbase.source;

import io.couchflow.feed.FeedSettings;
import io.couchflow.feed.ReaderSettings;
import io.couchflow.http.HttpConfig;
import io.couchflow.json.Json;
import io.couchflow.settings.Durations;
import io.couchflow.settings.Validators;
import java.time.Duration;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.regex.Pattern;
import org.apache.kafka.common.config.AbstractConfig;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.common.config.ConfigDef.Importance;

/** The settings of the REST feed. */
public final class GatewaySettings {
    private static final String PREFIX = "syncgateway";

    public static final String URL = PREFIX + HttpConfig.URL;
    public static final String PASSWORD = PREFIX + HttpConfig.PASSWORD;
    public static final String KEYSPACES = "syncgateway.keyspaces";
    public static final String CHANNELS = "syncgateway.channels";

    static final String PASS_INTERVAL = "syncgateway.reconcile.interval";

    static final String ALL_CHANNELS = "*";

    /** The gateway lets a database have a slash in its name, but routes no request to it. */
    private static final Pattern KEYSPACE = Pattern.compile("[a-z][a-z0-9_$()+-]*(\\.[\\w%-]+){0,2}");
    /** A piece of a JSON array, or several lines. The gateway takes it for a channel without documents. */
    private static final Pattern NOT_A_CHANNEL = Pattern.compile("^\\[?\\s*[\"']|[\\r\\n]");

    private static final Pattern CAPELLA_ADMIN_PORT = Pattern.compile("\\.cloud\\.couchbase\\.com\\.?:4985\\b");

    private final AbstractConfig config;

    GatewaySettings(AbstractConfig config) {
        this.config = config;
    }

    public static ConfigDef definition() {
        ConfigDef def = HttpConfig.define(
                        new ConfigDef(),
                        PREFIX,
                        "",
                        "The gateway's public or admin port",
                        "A gateway's user on the public port, a Couchbase Server's on the admin port")
                .define(
                        KEYSPACES,
                        ConfigDef.Type.LIST,
                        "",
                        Importance.HIGH,
                        "What to follow, with commas between: `db` for the default collection, or `db.scope.collection`.")
                .define(
                        CHANNELS,
                        ConfigDef.Type.LIST,
                        "",
                        Importance.MEDIUM,
                        "Only the documents in these channels. Empty for all that the user may read.")
                .define(
                        PASS_INTERVAL,
                        ConfigDef.Type.STRING,
                        "1d",
                        Validators.required(GatewaySettings::interval),
                        Importance.MEDIUM,
                        "How often the copy is compared with its keyspace, to mend what the gateway does not announce, such as a purge. Or `never`.");
        return FeedSettings.define(def);
    }

    /** Reports settings that are wrong in a way that their definition cannot tell. */
    void check(BiConsumer<String, String> problems) {
        http().check(4984, problems);
        if (http().hasUrl()
                && CAPELLA_ADMIN_PORT
                        .matcher(http().settings().url().toString())
                        .find()) {
            problems.accept(
                    URL,
                    "Capella's admin port, 4985, manages users and has no feed. Give " + URL
                            + " the port 4984, and log in as an App User, with the channel * for every document.");
        }
        if (keyspaces().isEmpty()) {
            problems.accept(KEYSPACES, "Set " + KEYSPACES + " to a database, or to db.scope.collection.");
        }
        for (String name : keyspaces()) {
            if (!KEYSPACE.matcher(name).matches()) {
                // The text is not repeated where it may be a URL with a password.
                problems.accept(
                        KEYSPACES,
                        (name.contains(":") ? "A URL" : Json.quote(name))
                                + " is no keyspace. Give db or db.scope.collection, where db is lower case and has no slash.");
            }
        }
        if (channels().stream().anyMatch(NOT_A_CHANNEL.asPredicate())) {
            problems.accept(
                    CHANNELS, "Give " + CHANNELS + " as names with commas between, without quotes or brackets.");
        }
    }

    HttpConfig http() {
        return new HttpConfig(config, PREFIX);
    }

    GatewaySettings withShortTimeout() {
        return new GatewaySettings(http().withShortTimeout(definition()));
    }

    List<String> keyspaces() {
        return new FeedSettings(config).names(KEYSPACES);
    }

    /** Empty if there is no filter. */
    List<String> channels() {
        List<String> channels = new FeedSettings(config).names(CHANNELS);
        return channels.contains(ALL_CHANNELS) ? List.of() : channels;
    }

    Duration passInterval() {
        return interval(config.getString(PASS_INTERVAL));
    }

    private static Duration interval(String text) {
        Duration interval = text.equalsIgnoreCase("never") ? ReaderSettings.FOR_EVER : Durations.parse(text);
        if (interval.toSeconds() < 1) {
            throw new IllegalArgumentException("Give at least 1s, or never.");
        }
        return interval;
    }
}
