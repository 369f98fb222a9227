// SPDX-License-Identifier: Apache-2.0
package io.couchflow.feed.connect;

import java.util.List;
import org.apache.kafka.connect.source.SourceRecord;

/** What a source task does once it has started. One thread calls it. */
interface RecordPoller extends AutoCloseable {
    /** May block until it is interrupted. */
    List<SourceRecord> poll() throws InterruptedException;

    @Override
    void close();
}
