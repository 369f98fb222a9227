// SPDX-License-Identifier: Apache-2.0
package io.couchflow.http;

/** What an answer says about asking again. This is the one place that decides it, for CouchDB and Sync Gateway. */
public enum RetryRule {
    /** A success, or a refusal that every node would repeat. */
    FINAL,
    /** Trouble that passes: overload, a timeout, a node that is down or in maintenance, a lockout. */
    RETRY,
    /** A 404 that is not CouchDB's. A proxy has no server behind it just now, or never passes that path on. */
    UNROUTED,
    /** True of the cluster, or only of a node that has yet to sync its list of databases or their rights. */
    ASK_ANOTHER_NODE,
    /** Like {@link #ASK_ANOTHER_NODE}, but CouchDB counts each such answer towards locking the user out. */
    WRONG_PASSWORD;

    public static RetryRule of(HttpReply reply) {
        return reply.isOk() ? FINAL : of(reply.status(), reply.field("error"), reply.field("reason"));
    }

    static RetryRule of(int status, String error, String reason) {
        return switch (status) {
            case 401, 403 -> ofDenial(error, reason);
            case 404 -> ofNotFound(error, reason);
            case 408, 421, 425, 429 -> RETRY;
            case 412 -> error.equals("nodedown") ? RETRY : FINAL;
            case 501, 505 -> FINAL;
            default -> status >= 500 ? RETRY : FINAL;
        };
    }

    private static RetryRule ofDenial(String error, String reason) {
        if (!error.equals("unauthorized") && !error.equals("forbidden")) {
            // A gateway's own, which may have a lockout too.
            return FINAL;
        }
        if (reason.contains("temporarily locked")) {
            return RETRY;
        }
        return reason.contains("password") ? WRONG_PASSWORD : ASK_ANOTHER_NODE;
    }

    private static RetryRule ofNotFound(String error, String reason) {
        if (error.isEmpty()) {
            return UNROUTED;
        }
        if (reason.startsWith("Design document was updated")) {
            return RETRY;
        }
        return HttpReply.namesMissingDatabase(reason) ? ASK_ANOTHER_NODE : FINAL;
    }
}
