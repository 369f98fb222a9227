// SPDX-License-Identifier: Apache-2.0
package io.couchflow.couchdb;

import io.couchflow.feed.Change;
import io.couchflow.feed.ChangePage;
import io.couchflow.feed.Position;
import io.couchflow.feed.http.ChangeRow;
import io.couchflow.feed.http.PageRequest;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** Every document. */
final class WholeDatabase implements Selection {
    private final RemoteDatabase database;
    private final CouchDbSettings settings;
    private final Changes changes;

    WholeDatabase(RemoteDatabase database, CouchDbSettings settings) {
        this.database = database;
        this.settings = settings;
        this.changes = new Changes(database, settings);
    }

    @Override
    public String fingerprint() {
        return "all";
    }

    @Override
    public ChangePage read(Position from, PageRequest request) throws InterruptedException {
        Changes.Page page = changes.documents(from.seq(), request);
        Map<String, byte[]> lastBodies = settings.flag(CouchDbSettings.DELETED_BODY)
                ? LastBodies.of(database, page.rows(), request.allowance())
                : Map.of();
        List<Change> sent = new ArrayList<>(page.rows().size());
        for (ChangeRow row : page.rows()) {
            if (row.deleted() && lastBodies.containsKey(row.id())) {
                sent.add(row.change().withJson(lastBodies.get(row.id())));
            }
            sent.add(row.deleted() ? row.tombstone() : row.change());
        }
        return new ChangePage(database.name(), from, from.at(page.next()), sent, page.last(), page.pending());
    }
}
