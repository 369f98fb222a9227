// SPDX-License-Identifier: Apache-2.0
package io.couchflow.cli.connect;

import io.couchflow.copy.CopyPlan;
import io.couchflow.couchdb.CouchDbSourceType;
import io.couchflow.feed.SourceType;
import io.couchflow.http.HttpConfig;
import io.couchflow.http.ServerUrl;
import io.couchflow.tables.TableSettings;
import java.util.Map;
import java.util.TreeMap;
import org.apache.kafka.common.config.types.Password;

/** The shipped source payload, with the user's settings in place of its examples. */
final class SourcePayload {
    private SourcePayload() {}

    /** The settings of columns are among them, for the caller to move. */
    static Map<String, String> config(CopyPlan plan) {
        SourceType origin = plan.sourceType();
        Map<String, String> config =
                Payload.template(origin instanceof CouchDbSourceType ? "couchdb-source" : "sync-gateway-source");
        HttpConfig http = new HttpConfig(plan.config(), origin.urlSetting().replace(HttpConfig.URL, ""));
        String username = http.prefix() + HttpConfig.USERNAME;
        String password = http.prefix() + HttpConfig.PASSWORD;
        Map<String, String> given = new TreeMap<>(plan.config().originalsStrings());
        ServerUrl url = http.settings().url();
        given.put(origin.urlSetting(), url.toString());
        if (!url.username().isEmpty()) {
            given.put(username, url.username());
            given.put(
                    password, Secrets.isReference(url.password()) ? url.password() : config.getOrDefault(password, ""));
        }
        config.keySet()
                .removeIf(name -> !given.containsKey(name)
                        && (name.startsWith(http.prefix() + ".") || name.equals(TableSettings.SPLIT_FIELD)));
        given.forEach((name, value) -> {
            boolean secret = !name.equals(origin.urlSetting())
                    && (plan.config().values().get(name) instanceof Password || Secrets.isSecret(name));
            config.put(name, secret ? Secrets.reference(name, value) : value);
        });
        return config;
    }
}
