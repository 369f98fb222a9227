// SPDX-License-Identifier: Apache-2.0
package io.couchflow.couchdb;

import static io.couchflow.couchdb.CouchDbMarks.SELECTION;

import io.couchflow.errors.MissingDependencyException;
import io.couchflow.errors.TargetException;
import io.couchflow.feed.Change;
import io.couchflow.feed.Feed;
import io.couchflow.feed.Position;
import io.couchflow.feed.Source;
import io.couchflow.feed.SourceMessages;
import io.couchflow.feed.SourceType;
import io.couchflow.feed.TaskAssignment;
import io.couchflow.json.Json;
import java.util.List;
import java.util.Optional;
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
            case SHAPES_COPY -> Set.of(CouchDbSettings.VIEW);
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
        if (isSet(config, CouchDbSettings.VIEW)) {
            MissingDependencyException.requireJavaScript(CouchDbSettings.VIEW);
        }
        return new CouchDbSource(config, TaskAssignment.ALL, messages, databases -> false);
    }

    @Override
    public Optional<Source> openWithoutBodies(AbstractConfig config, SourceMessages messages) {
        return isSet(config, CouchDbSettings.VIEW) || isSet(config, CouchDbSettings.SELECTOR)
                ? Optional.empty()
                : Optional.of(CouchDbSource.withoutBodies(config, messages));
    }

    @Override
    public boolean canRepairByRevision(AbstractConfig config, Position stored) {
        return !stored.has(CouchDbMarks.REREADING)
                && !config.getBoolean(CouchDbSettings.CONFLICTS)
                && !isSet(config, CouchDbSettings.VIEW);
    }

    @Override
    public Feed revisions(Source source, String database, List<Change> listed) {
        return ((CouchDbSource) source).revisions(database, listed);
    }

    @Override
    public Position duringRepair(Position position) {
        return position.with(CouchDbMarks.REPAIRING, true);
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

    private static boolean isSet(AbstractConfig config, String setting) {
        return !new CouchDbSettings(config).text(setting).isEmpty();
    }
}
