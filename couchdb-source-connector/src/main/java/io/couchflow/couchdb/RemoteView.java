// SPDX-License-Identifier: Apache-2.0
package io.couchflow.couchdb;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.core.JsonParser;
import com.google.common.collect.Lists;
import io.couchflow.feed.SourceException;
import io.couchflow.feed.http.Allowance;
import io.couchflow.feed.http.Fields;
import io.couchflow.feed.http.Reply;
import io.couchflow.feed.http.Tree;
import io.couchflow.tables.Json;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import java.util.regex.Pattern;

/** A view of one database: its definition, how it is keyed, and its rows. */
final class RemoteView {
    /**
     * How the view is keyed.
     *
     * @param bySeq whether keys begin with {@code _local_seq}, rather than the id
     * @param plain whether there are keys that are not arrays
     */
    record Keys(boolean bySeq, boolean plain, boolean arrays, long rows) {}

    /** A query's rows, and how many the whole view has. */
    record Result(List<ViewRow> rows, long total) {}

    private static final Pattern EMITS_LOCAL_SEQ = Pattern.compile("emit\\s*\\(\\s*\\[?\\s*\\w+\\._local_seq");
    /** The two ends of the view, and the start of its arrays, which sort after all scalars. */
    private static final List<String> SAMPLES =
            List.of("\"limit\":2", "\"limit\":2,\"descending\":true", "\"limit\":2,\"start_key\":[]");

    private final RemoteDatabase database;
    private final ViewName name;
    private String map = "";

    RemoteView(RemoteDatabase database, ViewName name) {
        this.database = database;
        this.name = name;
    }

    /** Reads the design document, and returns all of it that decides the rows. */
    String definition() throws InterruptedException {
        Reply reply = database.server().get(database.url("_design", name.design()));
        boolean missing = reply.status() == 404 && Set.of("missing", "deleted").contains(reply.field("reason"));
        Tree design = (missing ? reply : database.successful(reply)).tree();
        map = design.text("views", name.view(), "map");
        if (map.isEmpty()) {
            // A new database gets its design document a moment later.
            throw new SourceException(
                    SourceException.Remedy.SET_ASIDE,
                    "The database " + database + " has no view " + name + " with a map function.");
        }
        Tree options = design.path("views", name.view(), "options");
        if (options.text("collation").equals("raw")
                || design.text("options", "collation").equals("raw")) {
            throw SourceException.fatal("The view " + name + " in " + database
                    + " has raw collation, in which a document's keys cannot be found. Remove that option.");
        }
        return map
                + options.value()
                + design.path("options").value()
                + design.path("views", "lib").value();
    }

    /** Refuses a view that is written to be keyed by {@code _local_seq} where that is not exact. Reads no row. */
    void checkDefinition() throws InterruptedException {
        if (EMITS_LOCAL_SEQ.matcher(map).find()) {
            checkOneShard();
        }
    }

    /** Samples the keys, and refuses a view whose rows cannot be found from a change. */
    Keys keys(Allowance allowance) throws InterruptedException {
        return keys(SAMPLES, allowance);
    }

    /** The same refusal, from the index as it stands: bringing it up to date can take hours. */
    void checkKeysSoFar() throws InterruptedException {
        keys(
                Lists.transform(SAMPLES, query -> query + ",\"update\":\"false\""),
                database.server().usualAllowance());
    }

    private Keys keys(List<String> samples, Allowance allowance) throws InterruptedException {
        List<Result> results = query(samples, allowance);
        List<ViewRow> sample =
                results.stream().flatMap(result -> result.rows().stream()).toList();
        boolean bySeq = map.contains("_local_seq")
                && !sample.isEmpty()
                && sample.stream().allMatch(row -> row.head() instanceof Number);
        if (bySeq) {
            checkOneShard();
        } else {
            sample.forEach(this::checkKeyedById);
        }
        return new Keys(
                bySeq,
                sample.stream().anyMatch(row -> !row.hasArrayKey()),
                sample.stream().anyMatch(ViewRow::hasArrayKey),
                results.get(0).total());
    }

    void checkKeyedById(ViewRow row) {
        if (!row.id().equals(row.head())) {
            throw SourceException.fatal("The view " + name + " in " + database + " is not keyed by id, so the rows of "
                    + Json.quote(row.id()) + " cannot be found when it changes. In its map function, write"
                    + " emit(doc._id, value), or emit([doc._id, key], value).");
        }
    }

    private void checkOneShard() throws InterruptedException {
        DatabaseInfo info = database.info();
        if (info.shards() != 1 || info.copies() != 1) {
            throw SourceException.fatal("The view " + name + " is keyed by _local_seq, which each shard and copy counts"
                    + " by itself, and " + database + " has q=" + info.shards() + " and n=" + info.copies()
                    + ". Rows would be lost. In the map function, change emit(doc._local_seq, value) to"
                    + " emit(doc._id, value).");
        }
    }

    /** Runs queries, each given as the fields of a JSON object, in one request. */
    List<Result> query(List<String> queries, Allowance allowance) throws InterruptedException {
        String body = queries.stream()
                .map(fields -> "{\"reduce\":false," + fields + "}")
                .collect(joining(",", "{\"queries\":[", "]}"));
        Reply reply = database.send(
                database.url("_design", name.design(), "_view", name.view(), "queries"),
                body.getBytes(UTF_8),
                allowance);
        List<Result> results = new ArrayList<>();
        reply.read(parser -> {
            Fields.eachIn(parser, "results", () -> results.add(readResult(parser, reply)));
            return results;
        });
        if (results.size() != queries.size()) {
            throw reply.malformed("lacks results");
        }
        return results;
    }

    private static Result readResult(JsonParser parser, Reply reply) throws IOException {
        List<ViewRow> rows = new ArrayList<>();
        AtomicLong total = new AtomicLong();
        Fields.each(parser, field -> {
            switch (field) {
                case "rows" -> Fields.eachElement(parser, () -> rows.add(ViewRow.read(parser, reply.body())));
                case "total_rows" -> total.set(parser.getValueAsLong());
                case "error" -> throw reply.malformed("ends in an error");
                default -> {}
            }
        });
        return new Result(rows, total.get());
    }
}
