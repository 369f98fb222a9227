// SPDX-License-Identifier: Apache-2.0
package io.couchflow.plugin;

/** What a source's records say beside their key and value. The sources write these, and the transforms read them. */
public final class RecordHeaders {
    public static final String HEARTBEAT_TOPIC = "couchflow-heartbeats";

    public static final String DATABASE = "couchflow.database";
    public static final String REV = "couchflow.rev";
    public static final String SEQ = "couchflow.seq";
    /** Present on a record that only carries an offset. */
    public static final String HEARTBEAT = "couchflow.heartbeat";
    /** Present when databases share a topic, so that the key is {@code <database>:<id>}. */
    public static final String SHARED = "couchflow.shared";
    /** Present on a tombstone whose id the source no longer knows at all, as after a purge. */
    public static final String PURGED = "couchflow.purged";

    /** Tells a document's deletion from its other changes, and under a split from a tombstone that only clears a table which it has left. */
    public static final String DELETED = "couchflow.deleted";
    /** The table, where the source has chosen it. */
    public static final String TABLE = "couchflow.table";
    /** The {@code Route#source}, where the source leaves the choice of table to a transform and clears them all. */
    public static final String SOURCE = "couchflow.source";

    /** Present when the source has applied {@code exclude} or {@code mask}, and {@link #MASKED} if the latter, or else {@link #EXCLUDED}. */
    public static final String REDACTED = "couchflow.redacted";

    public static final String MASKED = "masked";
    public static final String EXCLUDED = "excluded";

    private RecordHeaders() {}
}
