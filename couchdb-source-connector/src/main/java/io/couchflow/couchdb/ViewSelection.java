// SPDX-License-Identifier: Apache-2.0
package io.couchflow.couchdb;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.google.common.collect.Lists;
import io.couchflow.couchdb.ChangesRequests.Detail;
import io.couchflow.couchdb.view.MapCode;
import io.couchflow.couchdb.view.MapFunction;
import io.couchflow.couchdb.view.MapFunctions;
import io.couchflow.errors.ServerException;
import io.couchflow.feed.changes.ChangeRow;
import io.couchflow.http.HttpReply;
import io.couchflow.json.Json;
import io.couchflow.json.JsonText;
import io.couchflow.json.JsonTree;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Selects what a view's map function emits for each document. The function runs here, and the index is never read. */
final class ViewSelection implements Selection {
    /** @param localSeqs null unless documents are to be given their {@code _local_seq} */
    private record Definition(
            MapFunction function, @Nullable LocalSeqs localSeqs) {}

    private final RemoteDatabase database;
    private final ViewName name;
    private final MapFunctions functions;
    private @Nullable Definition definition;

    ViewSelection(RemoteDatabase database, ViewName name, MapFunctions functions) {
        this.database = database;
        this.name = name;
        this.functions = functions;
    }

    /** Reads the design document, and returns all of it that decides the rows. */
    @Override
    public String fingerprint() throws InterruptedException {
        HttpReply reply = database.server().get(database.url("_design", name.design()));
        boolean missing = reply.status() == 404 && Set.of("missing", "deleted").contains(reply.field("reason"));
        JsonTree design = (missing ? reply : database.successful(reply)).tree();
        String map = design.text("views", name.view(), "map");
        if (map.isEmpty()) {
            // A new database gets its design document a moment later.
            throw new ServerException(
                    ServerException.Remedy.SET_ASIDE,
                    "The database " + database + " has no view " + name + " with a map function.");
        }
        String language = design.text("language");
        if (!language.matches("(?i)|javascript.*")) {
            throw refusal("it is written in " + Json.quote(language) + ", and Couchflow runs only JavaScript");
        }
        JsonTree library = design.path("views", "lib");
        MapCode code = new MapCode(map, new String(library.toJson(), UTF_8));
        Definition read = new Definition(
                functions.of(code), design.text("options", "local_seq").equals("true") ? LocalSeqs.of(database) : null);
        try {
            read.function().load();
        } catch (MapFunction.Failure e) {
            throw refusal(e.getMessage());
        }
        definition = read;
        return name
                + map
                + design.path("views", name.view(), "options").value()
                + design.path("options").value()
                + library.value();
    }

    @Override
    public Set<Detail> details() {
        return requireNonNull(definition).localSeqs() != null
                ? Set.of(Detail.LEAVES, Detail.CONFLICTS, Detail.SEQS)
                : Set.of(Detail.LEAVES, Detail.CONFLICTS);
    }

    @Override
    public byte @Nullable [] valueOf(ChangeRow row) {
        if (row.isDesign()) {
            return null;
        }
        Definition view = requireNonNull(definition);
        byte[] document = withDeletedConflicts(row);
        Long localSeq = view.localSeqs() == null ? null : view.localSeqs().of(row);
        if (localSeq != null) {
            document =
                    JsonText.of(document).with("_local_seq", localSeq.toString().getBytes(UTF_8));
        }
        try {
            return view.function()
                    .rowsOf(document)
                    .toJson(key -> row.id().equals(key)
                            || (key instanceof Number number && localSeq != null && number.longValue() == localSeq));
        } catch (MapFunction.Failure e) {
            throw refusal("for " + Json.quote(row.id()) + ", " + e.getMessage());
        }
    }

    /** A map function sees them, but the feed has only {@code _conflicts}, which are the losers that are alive. */
    private static byte[] withDeletedConflicts(ChangeRow row) {
        byte[] document = requireNonNull(row.change().json());
        if (row.losers().isEmpty()) {
            return document;
        }
        JsonText fields = JsonText.of(document);
        JsonText conflicts = fields.member(CONFLICTS);
        List<String> alive = conflicts == null
                ? List.of()
                : Lists.transform(JsonTree.parse(conflicts.bytes()).elements(), JsonTree::text);
        List<String> deleted =
                row.losers().stream().filter(rev -> !alive.contains(rev)).toList();
        return deleted.isEmpty() ? document : fields.with("_deleted_conflicts", new JsonTree(deleted).toJson());
    }

    private ServerException refusal(@Nullable String cause) {
        return ServerException.fatal("The map function of the view " + name + " in " + database + " cannot be run: "
                + cause + ". Change it, or use " + CouchDbSettings.SELECTOR + " or a transform in its place.");
    }
}
