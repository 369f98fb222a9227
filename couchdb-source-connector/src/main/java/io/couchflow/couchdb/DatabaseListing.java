// SPDX-License-Identifier: Apache-2.0
package io.couchflow.couchdb;

import static java.util.Objects.requireNonNull;

import io.couchflow.couchdb.view.MapFunctions;
import io.couchflow.feed.Change;
import io.couchflow.feed.ChangePage;
import io.couchflow.feed.Feed;
import io.couchflow.feed.Listing;
import io.couchflow.feed.Position;
import io.couchflow.feed.SourceMessages;
import io.couchflow.feed.changes.PageSize;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/** Lists a database through its feed, so that a copy can go on from the very replicas that were listed. */
record DatabaseListing(
        RemoteDatabase database, CouchDbSettings settings, MapFunctions functions, SourceMessages messages)
        implements Listing {
    private static final Position NOWHERE = Position.of(Seqs.BEGINNING);

    @Override
    public Feed read(boolean bodies) {
        return new DatabaseFeed(database, settings, changes(bodies), messages, null, true, info -> {});
    }

    private SelectedChanges changes(boolean bodies) {
        Selection selection =
                bodies ? Selection.of(database, settings, functions) : FilterSelection.of(database, settings, "");
        return new SelectedChanges(database, settings, selection, bodies);
    }

    @Override
    public boolean keepsTombstones() {
        return true;
    }

    @Override
    public boolean selectsByBody() {
        return settings.selectsByBody();
    }

    /** A document's conflicts, which a view sees too, change without its revision. */
    @Override
    public Optional<Fetcher> fetcher(Position stored) throws InterruptedException {
        if (settings.flag(CouchDbSettings.CONFLICTS)
                || !settings.text(CouchDbSettings.VIEW).isEmpty()
                || stored.has(CouchDbMarks.REREADING)) {
            return Optional.empty();
        }
        String fingerprint = changes(true).fingerprint();
        boolean sameSelection =
                stored.get(CouchDbMarks.SELECTION).orElse(fingerprint).equals(fingerprint);
        return sameSelection && new Revisions(database).canFetch() ? Optional.of(this::fetch) : Optional.empty();
    }

    private Feed fetch(List<Change> listed) {
        StoredCredentials credentials = new StoredCredentials(database.name(), settings);
        List<Change> left = new ArrayList<>(listed);
        PageSize size = new PageSize();
        return (limit, wait) ->
                size.read(limit, false, database.server().defaultLimits().silence(), request -> {
                    List<Change> some = left.subList(0, Math.min(request.limit(), left.size()));
                    List<Change> changes = new Revisions(database)
                                    .withBodies(
                                            some, settings.flag(CouchDbSettings.ATTACHMENTS), request.requestLimits())
                                    .stream()
                                    .map(credentials::removeFrom)
                                    .toList();
                    some.clear();
                    return new ChangePage(database.name(), NOWHERE, NOWHERE, changes, left.isEmpty(), left.size());
                });
    }

    @Override
    public List<Change> gone(List<String> ids) throws InterruptedException {
        Set<String> only = FilterSelection.parseIds(settings.text(CouchDbSettings.IDS));
        Map<Boolean, List<String>> selectable = ids.stream()
                .collect(Collectors.partitioningBy(id -> settings.admits(id) && (only.isEmpty() || only.contains(id))));
        Set<String> gone = database.unknown(
                requireNonNull(selectable.get(true)), database.info().hasReplicas());
        gone.addAll(requireNonNull(selectable.get(false)));
        return gone.stream().map(Change::purged).toList();
    }

    @Override
    public boolean canResume(Position stored) throws InterruptedException {
        return new RestoreDetector(database).canResume(stored);
    }
}
