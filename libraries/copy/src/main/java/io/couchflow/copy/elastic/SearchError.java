// SPDX-License-Identifier: Apache-2.0
package io.couchflow.copy.elastic;

import io.couchflow.http.HttpReply;
import io.couchflow.json.Json;
import io.couchflow.json.JsonTree;

/** An error that the cluster gave for a request, or for one item of a bulk request. */
record SearchError(int status, String type, String reason) {
    static SearchError of(HttpReply reply) {
        return new SearchError(reply.status(), reply.field("error", "type"), reply.field("error", "reason"));
    }

    static SearchError of(int status, JsonTree error) {
        String cause = error.text("caused_by", "reason");
        return new SearchError(
                status, error.text("type"), error.text("reason") + (cause.isEmpty() ? "" : ": " + cause));
    }

    /** For an item of a multi-get, which has no status. */
    static SearchError ofGet(JsonTree error) {
        return of(error.text("type").equals("security_exception") ? 403 : 503, error);
    }

    /** Couchflow's aliases have names that no index may have, so a write to a missing one fails in the second way. */
    boolean isMissingIndex() {
        return type.equals("index_not_found_exception") || type.equals("invalid_index_name_exception");
    }

    /** A full queue or heap, which passes in moments. */
    boolean isBusy() {
        return status == 429 && !isBlock();
    }

    /** A missing index and a version conflict count too: opening the target again finds their cause. */
    boolean isRetriable() {
        return status >= 500 || status == 429 || status == 408 || status == 409 || isBlock() || isMissingIndex();
    }

    /** For an item of a bulk request. */
    boolean isAboutTheDocument() {
        return status == 400 && !isRetriable();
    }

    /** The user lacks a privilege. */
    boolean isDenial() {
        return status == 403 && type.equals("security_exception");
    }

    private boolean isBlock() {
        return type.equals("cluster_block_exception") || type.equals("index_closed_exception");
    }

    /** An item's reason may quote its document. */
    SearchError withoutContent() {
        return isBlock() || status == 403 ? this : new SearchError(status, type, "");
    }

    @Override
    public String toString() {
        if (status == 401) {
            return "it refused the login. Put name:password@ in its address, or set " + ElasticDestination.KEY_VARIABLE;
        }
        if (isMissingIndex()) {
            return "an index has been dropped, or another run has taken it over";
        }
        String said = reason.isEmpty() ? type : type + ": " + reason;
        String answer = "it answered " + status + (said.isEmpty() ? "" : " " + Json.quote(said));
        return isDenial()
                ? answer + ". The role needs read, write and manage on couchflow_* and on the tables' indices"
                : answer;
    }
}
