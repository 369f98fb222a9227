// SPDX-License-Identifier: Apache-2.0
package io.couchflow.copy;

import static java.util.stream.Collectors.joining;

import io.couchflow.errors.ServerException;
import io.couchflow.feed.FeedSettings;
import io.couchflow.feed.ReaderSettings;
import io.couchflow.feed.Source;
import io.couchflow.feed.SourceMessages;
import io.couchflow.feed.SourceType;
import io.couchflow.http.HttpConfig;
import io.couchflow.retry.RetryPolicy;
import io.couchflow.settings.Validators;
import io.couchflow.sql.views.Metaschema;
import io.couchflow.tables.TableSettings;
import io.couchflow.tables.flatten.RowKey;
import io.couchflow.tables.routing.Split;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.IntSupplier;
import org.apache.kafka.common.config.AbstractConfig;
import org.apache.kafka.common.config.ConfigDef;
import org.jspecify.annotations.Nullable;

/** What to read, and how to shape it into tables. */
public record CopyPlan(
        SourceType sourceType,
        AbstractConfig config,
        @Nullable UserFile transform,
        Metaschema metaschema) {
    /** Keeps each row's versions in a second table. */
    public static final String HISTORY = "history";

    /** A cluster takes over a minute to give up on a frozen node, and may answer nothing until then. */
    private static final Duration CHECK_TIMEOUT = Duration.ofMinutes(3);
    /** A script that waits for a single pass should hear of an outage. */
    static final Duration ONCE_TIMEOUT = Duration.ofMinutes(2);
    /** A server that is slow over the first page fails by timing out, until the request's timeout has grown. */
    private static final Duration SLOW_ONCE_TIMEOUT = Duration.ofHours(1);

    /** The source connector's settings, the column settings, and {@link #HISTORY}. */
    static ConfigDef definition(SourceType sourceType) {
        return TableSettings.defineColumns(sourceType.definition())
                .define(HISTORY, ConfigDef.Type.BOOLEAN, false, ConfigDef.Importance.LOW, "");
    }

    public static CopyPlan of(SourceType sourceType, Map<String, String> settings, @Nullable UserFile transform) {
        AbstractConfig config = Validators.parse(definition(sourceType), settings);
        return new CopyPlan(sourceType, config, transform, Metaschema.NONE);
    }

    public CopyPlan with(Metaschema views) {
        return new CopyPlan(sourceType, config, transform, views);
    }

    /** The same plan for some of its databases. */
    public CopyPlan only(Set<String> databases) {
        Map<String, String> settings = new HashMap<>(config.originalsStrings());
        settings.remove(sourceType.databasePatternSetting());
        settings.put(sourceType.databasesSetting(), String.join(",", databases));
        return of(sourceType, settings, transform).with(metaschema);
    }

    /** Goes through the proxy that the environment names, where the settings do not say otherwise. */
    public CopyPlan withProxyFrom(Map<String, String> environment) {
        HttpConfig http = new HttpConfig(config, sourceType.name());
        Map<String, String> settings = new HashMap<>(http.proxySettingsFrom(environment));
        settings.putAll(config.originalsStrings());
        return of(sourceType, settings, transform).with(metaschema);
    }

    /** Connects to the source, and throws if it cannot be read. Until it is told to stop, it waits for a server in trouble. */
    public void check(Consumer<String> warnings, BooleanSupplier stop) throws InterruptedException {
        // Opening makes no request, so settings that contradict each other are not reported as a server's failure.
        open(warning -> {}).close();
        Split unused = split();
        TableSettings.requireMaskKey(config);
        RetryPolicy retry = new RetryPolicy(retryTimeout(CHECK_TIMEOUT), warnings);
        do {
            try {
                sourceType.check(config, (setting, problem) -> {
                    throw ServerException.fatal(problem);
                });
                return;
            } catch (ServerException e) {
                CopyRun.pause(retry.delayAfter(e), stop);
            }
        } while (!stop.getAsBoolean());
    }

    public Source open(Consumer<String> warnings) {
        return sourceType.open(
                config,
                new SourceMessages(
                        warnings,
                        "To make the copy equal to it, run " + OptionNames.RELOAD
                                + " with all of the copy's options."));
    }

    /** For reading the source once, after {@link #check}. */
    public ReaderSettings onePass() {
        return readerSettings(true, () -> Integer.MAX_VALUE);
    }

    ReaderSettings readerSettings(boolean once, IntSupplier pageLimit) {
        FeedSettings feed = new FeedSettings(config);
        boolean startsSlowly = sourceType.settingsWith(SourceType.Trait.SLOW_START).stream()
                .anyMatch(setting -> !text(setting).isEmpty());
        Duration timeout = once ? (startsSlowly ? SLOW_ONCE_TIMEOUT : ONCE_TIMEOUT) : ReaderSettings.FOR_EVER;
        return new ReaderSettings(
                feed.connections(), () -> Math.min(feed.batchSize(), pageLimit.getAsInt()), retryTimeout(timeout));
    }

    Duration retryTimeout(Duration unlessSet) {
        Duration given = new FeedSettings(config).retryTimeout();
        return given.equals(ReaderSettings.FOR_EVER) ? unlessSet : given;
    }

    public String noDatabaseMatches() {
        return "No database matches " + sourceType.databasePatternSetting() + ", which must match a whole name.";
    }

    public boolean keepsHistory() {
        return config.getBoolean(HISTORY);
    }

    /** Whether all databases go into one set of tables. */
    public boolean sharesTables() {
        return !config.getString(FeedSettings.SHARED_TOPIC).isEmpty();
    }

    /** The name under which the catalog of Couchflow's own copy has a database's tables. */
    public String sourceOf(String database) {
        return sharesTables() ? config.getString(FeedSettings.SHARED_TOPIC) : database;
    }

    public RowKey keyOf(String database, String id) {
        return new RowKey(sharesTables() ? database : null, id);
    }

    public Split split() {
        return TableSettings.split(config);
    }

    /** A setting as text, which is empty if it is unset or belongs to another kind of source. */
    public String text(String setting) {
        Object value = config.values().get(setting);
        return value instanceof List<?> list
                ? list.stream()
                        .map(String::valueOf)
                        .filter(item -> !item.isEmpty())
                        .sorted()
                        .distinct()
                        .collect(joining(","))
                : Objects.toString(value, "");
    }
}
