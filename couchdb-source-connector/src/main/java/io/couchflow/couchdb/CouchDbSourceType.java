// SPDX-License-Identifier: Apache-2.0
package io.couchflow.couchdb;

import static io.couchflow.couchdb.CouchDbMarks.SELECTION;

import io.couchflow.errors.MissingDependencyException;
import io.couchflow.errors.TargetException;
import io.couchflow.feed.Position;
import io.couchflow.feed.Source;
import io.couchflow.feed.SourceMessages;
import io.couchflow.feed.SourceType;
import io.couchflow.feed.TaskAssignment;
import io.couchflow.json.Json;
import java.util.Set;
import java.util.function.BiConsumer;
import org.apache.kafka.common.config.AbstractConfig;
import org.apache.kafka.common.config.ConfigDef;

/** CouchDB and Cloudant, for the command and the Java API. */
public final class CouchDbSourceType implements SourceType {
    @Override
    public String name() {
        return "couchdb";
    }

    @Override
    public String databasesSetting() {
        return CouchDbSettings.DATABASES;
    }

    @Override
    public String databasePatternSetting() {
        return CouchDbSettings.DATABASES_REGEX;
    }

    @Override
    public ConfigDef definition() {
        return CouchDbSettings.definition();
    }

    @Override
    public Set<String> settingsWith(Trait trait) {
        return switch (trait) {
            case DATA_NAMES -> Set.of();
            case SHAPES_COPY, MAKES_BODIES -> Set.of(CouchDbSettings.VIEW);
            case SHAPES_COPY_PRIVATELY -> Set.of(CouchDbSettings.SELECTOR, CouchDbSettings.IDS);
            // The server scans the whole database for a list of ids.
            case SLOW_START -> Set.of(CouchDbSettings.IDS);
            case CONNECTOR_ONLY -> Set.of(CouchDbSettings.DELETED_BODY);
        };
    }

    @Override
    public String normalize(String setting, String value) {
        return setting.equals(CouchDbSettings.SELECTOR) ? Json.compact(value) : value;
    }

    @Override
    public void check(AbstractConfig config, BiConsumer<String, String> problems) {
        CouchDbSource.check(config, problems);
    }

    @Override
    public Source open(AbstractConfig config, SourceMessages messages) {
        if (!new CouchDbSettings(config).text(CouchDbSettings.VIEW).isEmpty()) {
            MissingDependencyException.requireJavaScript(CouchDbSettings.VIEW);
        }
        return new CouchDbSource(config, TaskAssignment.ALL, messages, databases -> false);
    }

    @Override
    public void requireSameSelection(String database, Position stored, Position listed) {
        if (stored.has(SELECTION)
                && listed.has(SELECTION)
                && !stored.get(SELECTION).equals(listed.get(SELECTION))) {
            throw TargetException.refused("The copy of " + Json.quote(database) + " was made with other"
                    + " couchdb.include.* settings, or its view has changed since. Give the same settings, or let the"
                    + " copy catch up first.");
        }
    }
}
