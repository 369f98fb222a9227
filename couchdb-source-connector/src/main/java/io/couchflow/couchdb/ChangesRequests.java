// SPDX-License-Identifier: Apache-2.0
package io.couchflow.couchdb;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.couchflow.errors.ServerException;
import io.couchflow.feed.changes.ChangeRow;
import io.couchflow.feed.changes.ChangeRows;
import io.couchflow.feed.changes.PageRequest;
import io.couchflow.http.HttpReply;
import io.couchflow.json.Json;
import io.couchflow.json.JsonFields;
import java.util.List;
import java.util.Set;
import okhttp3.HttpUrl;
import org.jspecify.annotations.Nullable;

/** The ways to read a page of one database's {@code _changes}, each with the seq from which it is safe to go on. */
final class ChangesRequests {
    /**
     * Rows and where to resume.
     *
     * @param last whether the answer was short, and so reached the end of the feed
     * @param pending how many changes follow. It is 0 before an answer's end.
     */
    record Page(List<ChangeRow> rows, String next, boolean last, long pending) {}

    /** What a row may hold beside its id and its winning revision. */
    enum Detail {
        /** Without it, each document is {@code {}}. */
        BODIES,
        ATTACHMENTS,
        /** {@code _conflicts}, in the body. */
        CONFLICTS,
        /** The losing revisions, deleted ones too. */
        LEAVES,
        /** A seq in each row, and not just in some. */
        SEQS
    }

    private static final byte[] NO_BODY = "{}".getBytes(UTF_8);

    private final RemoteDatabase database;
    private final AnswerSize size = new AnswerSize();
    private @Nullable ChangesAnswer answer;

    ChangesRequests(RemoteDatabase database) {
        this.database = database;
    }

    /** Every change. */
    Page all(String since, PageRequest request, Set<Detail> details) throws InterruptedException {
        ChangesAnswer read = answer;
        if (read == null || !read.resume(since, request)) {
            int seqInterval = details.contains(Detail.SEQS) ? 1 : ChangesAnswer.seqInterval(request);
            int pages = size.ask(System.nanoTime());
            // A request for one change is a probe.
            int limit = request.answerLimit() == 1 ? 1 : request.answerLimit() * pages;
            HttpUrl.Builder url = url(since, limit, request.longPoll(), details)
                    .addQueryParameter("seq_interval", Integer.toString(seqInterval));
            HttpReply reply = database.send(url, null, request.requestLimits().streamed());
            read = new ChangesAnswer(reply, limit, seqInterval);
        }
        answer = null;
        Page page = read.next(request);
        answer = read.hasMore() ? read : null;
        if (read.wasFull()) {
            size.wasFull(System.nanoTime());
        }
        return new Page(rows(page.rows(), details), page.next(), page.last(), page.pending());
    }

    /** Whether the next page will come from a request that has been made already. */
    boolean isMidAnswer() {
        return answer != null && answer.hasMore();
    }

    void dropAnswer() {
        if (answer != null) {
            answer.drop();
        }
    }

    /** The first change after a seq, and how many follow it. */
    Page first(String since) throws InterruptedException {
        return all(since, PageRequest.ofOneChange(false, database.server().defaultLimits()), Set.of());
    }

    /**
     * The changes of some documents, deletes included. Once a filtered page is full, CouchDB drops further matches
     * while it waits for the other shards, yet moves {@code last_seq} past them. So a full page resumes from its last row.
     */
    Page of(Set<String> ids, String since, PageRequest request, Set<Detail> details) throws InterruptedException {
        if (request.longPoll()) {
            // Writes to other documents would keep a filtered long poll open past its timeout.
            Page unused = all(since, PageRequest.ofOneChange(true, request.requestLimits()), Set.of());
        }
        HttpUrl.Builder url = url(since, request.limit(), false, details).addQueryParameter("filter", "_doc_ids");
        HttpReply reply = database.post(url, JsonFields.list("doc_ids", ids), request.requestLimits());
        if (reply == null) {
            Page all = all(since, request.withoutLongPoll(), details);
            List<ChangeRow> wanted =
                    all.rows().stream().filter(row -> ids.contains(row.id())).toList();
            return new Page(wanted, all.next(), all.last(), all.pending());
        }
        ChangeRows page = ChangeRows.parse(reply);
        boolean last = page.rows.size() < request.limit();
        String next = last
                ? page.lastSeq
                : page.rows.get(page.rows.size() - 1).change().seq();
        if (next == null) {
            throw reply.malformed("has a row without a seq");
        }
        return new Page(rows(page.rows, details), next, last, page.pending);
    }

    /** A live row has an error or a null in place of its document when the server fails to read it. */
    private List<ChangeRow> rows(List<ChangeRow> rows, Set<Detail> details) {
        if (!details.contains(Detail.BODIES)) {
            return rows.stream()
                    .map(row -> row.with(row.change().withJson(NO_BODY)))
                    .toList();
        }
        for (ChangeRow row : rows) {
            if (!row.deleted() && row.change().json() == null) {
                throw ServerException.retriable(
                        "CouchDB cannot read the document " + Json.quote(row.id()) + " in " + database + ".");
            }
        }
        return rows;
    }

    private HttpUrl.Builder url(String since, int limit, boolean longPoll, Set<Detail> details) {
        HttpUrl.Builder url = database.url("_changes")
                .addQueryParameter("since", since)
                .addQueryParameter("limit", Integer.toString(limit));
        if (longPoll) {
            url.addQueryParameter("feed", "longpoll")
                    .addQueryParameter("timeout", database.server().longPollMillis());
        }
        for (Detail detail : details) {
            switch (detail) {
                case BODIES -> url.addQueryParameter("include_docs", "true");
                case ATTACHMENTS -> url.addQueryParameter("attachments", "true");
                case CONFLICTS -> url.addQueryParameter("conflicts", "true");
                case LEAVES -> url.addQueryParameter("style", "all_docs");
                case SEQS -> {}
            }
        }
        return url;
    }
}
