// SPDX-License-Identifier: Apache-2.0
package io.couchflow.copy;

import static java.util.stream.Collectors.joining;

import io.couchflow.errors.ServerException;
import io.couchflow.feed.Source;
import io.couchflow.feed.SourceMessages;
import io.couchflow.http.HttpConfig;
import io.couchflow.retry.RetryPolicy;
import io.couchflow.settings.Validators;
import io.couchflow.sql.views.Metaschema;
import io.couchflow.tables.TableSettings;
import io.couchflow.tables.routing.Split;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import org.apache.kafka.common.config.AbstractConfig;
import org.jspecify.annotations.Nullable;

/** What to read, and how to shape it into tables. */
public record CopyPlan(
        SourceType origin, AbstractConfig config, @Nullable UserFile transform, Metaschema metaschema) {
    /** Takes the source connector's settings and the column settings. */
    public static CopyPlan of(SourceType origin, Map<String, String> settings, @Nullable UserFile transform) {
        return new CopyPlan(origin, Validators.parse(origin.definition(), settings), transform, Metaschema.NONE);
    }

    public CopyPlan with(Metaschema views) {
        return new CopyPlan(origin, config, transform, views);
    }

    /** Goes through the proxy that the environment names, where the settings do not say otherwise. */
    public CopyPlan through(Map<String, String> environment) {
        HttpConfig http = new HttpConfig(config, origin.urlSetting.replace(HttpConfig.URL, ""));
        Map<String, String> settings = new HashMap<>(http.proxySettingsFrom(environment));
        settings.putAll(config.originalsStrings());
        return of(origin, settings, transform).with(metaschema);
    }

    /** Connects to the source, and throws if it cannot be read. It waits for a server that is there but in trouble. */
    public void check(Consumer<String> warnings) throws InterruptedException {
        check(warnings, () -> false);
    }

    /** It gives up waiting when it is told to stop. */
    void check(Consumer<String> warnings, BooleanSupplier stop) throws InterruptedException {
        // Opening makes no request, and refuses settings that are wrong together as the mistake that they are.
        open(warning -> {}).close();
        RetryPolicy retry = new RetryPolicy(CopyRun.paceOfCheck(this).retryTimeout(), warnings);
        do {
            try {
                origin.check(config, (setting, problem) -> {
                    throw ServerException.fatal(problem);
                });
                return;
            } catch (ServerException e) {
                CopyRun.pause(retry.delayAfter(e), stop);
            }
        } while (!stop.getAsBoolean());
    }

    public Source open(Consumer<String> warnings) {
        return origin.open(
                config,
                new SourceMessages(
                        warnings,
                        "To load it anew, run again with --reset. To mend it, run couchflow verify --repair."));
    }

    public Split split() {
        return TableSettings.split(config);
    }

    /** A setting as text, which is empty if it is unset or belongs to the other kind of source. */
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
