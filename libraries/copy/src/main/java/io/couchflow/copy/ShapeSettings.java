// SPDX-License-Identifier: Apache-2.0
package io.couchflow.copy;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.collect.Maps;
import com.google.common.collect.Sets;
import com.google.common.hash.Hashing;
import io.couchflow.couchbase.source.GatewaySettings;
import io.couchflow.couchdb.CouchDbSettings;
import io.couchflow.errors.TargetException;
import io.couchflow.json.Json;
import io.couchflow.tables.TableSettings;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;

/** The settings that decide which rows a copy has and what they look like. A copy keeps them until it is reset. */
public record ShapeSettings(Map<String, String> settings) {
    private static final String TRANSFORM = "--transform";
    private static final List<String> SHOWN = List.of(
            TableSettings.SPLIT_FIELD, TableSettings.SPLIT_ID_PATTERN, CouchDbSettings.VIEW, GatewaySettings.CHANNELS);
    private static final List<String> LISTS = List.of(TableSettings.COLUMNS, TableSettings.EXCLUDE);
    /** These can be long or private, so only a hash is stored. */
    private static final List<String> HASHED = List.of(CouchDbSettings.SELECTOR, CouchDbSettings.IDS, TRANSFORM);

    public static ShapeSettings of(CopyPlan plan) {
        Map<String, String> settings = new TreeMap<>();
        SHOWN.forEach(name -> settings.put(name, plan.text(name)));
        LISTS.forEach(name -> settings.put(name, plan.text(name).replaceAll("\\s*([,:])\\s*", "$1")));
        settings.put(CouchDbSettings.IDS, plan.text(CouchDbSettings.IDS));
        settings.put(CouchDbSettings.SELECTOR, Json.compact(plan.text(CouchDbSettings.SELECTOR)));
        UserFile transform = plan.transform();
        settings.put(
                TRANSFORM,
                transform == null ? "" : transform.text().replace("\r\n", "\n").strip());
        settings.values().removeIf(String::isEmpty);
        HASHED.forEach(name -> settings.computeIfPresent(
                name, (unused, text) -> Hashing.sha256().hashString(text, UTF_8).toString()));
        return new ShapeSettings(settings);
    }

    /** A plan with these settings wherever it has none. Those that are stored as a hash cannot be filled in. */
    public CopyPlan complete(CopyPlan plan) {
        Map<String, String> all = new TreeMap<>(plan.config().originalsStrings());
        settings.forEach((name, value) -> {
            if (!HASHED.contains(name) && plan.config().values().containsKey(name)) {
                all.putIfAbsent(name, value);
            }
        });
        return CopyPlan.of(plan.origin(), all, plan.transform());
    }

    public ShapeSettings without(String setting) {
        return new ShapeSettings(Maps.filterKeys(settings, name -> !name.equals(setting)));
    }

    /** Refuses to go on with other settings than those that the database's tables were made with. */
    public void require(ShapeSettings stored, String database) {
        for (String name : Sets.union(settings.keySet(), stored.settings.keySet())) {
            String old = stored.settings.get(name);
            if (!Objects.equals(old, settings.get(name))) {
                String made = old == null
                        ? name + " unset"
                        : HASHED.contains(name) ? "another " + name : name + " " + Json.quote(old);
                throw TargetException.refused("The tables of " + Json.quote(database) + " were made with " + made
                        + ". Keep to that, or load them anew with --reset.");
            }
        }
    }
}
