// SPDX-License-Identifier: Apache-2.0
package io.couchflow.couchdb;

import io.couchflow.feed.Change;
import io.couchflow.feed.ChangePage;
import io.couchflow.feed.Feed;
import io.couchflow.feed.Position;
import io.couchflow.feed.changes.PageRequest;
import io.couchflow.feed.changes.PageSize;
import java.util.List;

/** The bodies of changes that were listed without them, page by page. Its positions mean nothing. */
final class RevisionFeed implements Feed {
    private static final Position NOWHERE = Position.of(Seqs.BEGINNING);

    private final RemoteDatabase database;
    private final CouchDbSettings settings;
    private final PageSize size = new PageSize();
    private List<Change> left;

    RevisionFeed(RemoteDatabase database, CouchDbSettings settings, List<Change> listed) {
        this.database = database;
        this.settings = settings;
        this.left = listed;
    }

    @Override
    public ChangePage next(int limit, boolean wait) throws InterruptedException {
        return size.read(limit, false, database.server().defaultLimits().silence(), this::read);
    }

    private ChangePage read(PageRequest request) throws InterruptedException {
        int count = Math.min(request.limit(), left.size());
        List<Change> changes = new Revisions(database)
                .withBodies(
                        left.subList(0, count), settings.flag(CouchDbSettings.ATTACHMENTS), request.requestLimits());
        StoredCredentials credentials = new StoredCredentials(database.name(), settings);
        changes = changes.stream().map(credentials::removeFrom).toList();
        left = left.subList(count, left.size());
        return new ChangePage(database.name(), NOWHERE, NOWHERE, changes, left.isEmpty(), left.size());
    }
}
