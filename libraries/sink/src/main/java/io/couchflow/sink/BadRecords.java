// SPDX-License-Identifier: Apache-2.0
package io.couchflow.sink;

import org.apache.kafka.connect.errors.ConnectException;
import org.apache.kafka.connect.sink.ErrantRecordReporter;
import org.apache.kafka.connect.sink.SinkRecord;
import org.jspecify.annotations.Nullable;

/** Hands bad records to the worker's reporter, and stops the task when their share is over {@code failure.allowance}. */
final class BadRecords {
    /** Until so many records have come, the share is checked only at a commit, since one early bad record would exceed it. */
    private static final int MIN_SAMPLE = 1000;

    private final @Nullable ErrantRecordReporter reporter;
    private final double allowance;
    private final SinkMetrics metrics;
    private long received;
    private long reported;
    private boolean committed;
    private @Nullable BadRecordException last;

    BadRecords(@Nullable ErrantRecordReporter reporter, double allowance, SinkMetrics metrics) {
        this.metrics = metrics;
        this.reporter = reporter;
        this.allowance = allowance;
    }

    void countRecord() {
        received++;
    }

    /** The worker waits for the report to be stored before it commits. */
    @SuppressWarnings("FutureReturnValueIgnored")
    void report(SinkRecord record, BadRecordException cause) {
        metrics.failed.increment();
        if (reporter == null) {
            throw new ConnectException(
                    "The record at offset " + record.originalKafkaOffset() + " of " + SinkWrite.partitionOf(record)
                            + " is bad. " + cause.getMessage() + " To set such records aside, set errors.tolerance=all"
                            + " and errors.deadletterqueue.topic.name.",
                    cause);
        }
        reporter.report(record, cause);
        reported++;
        last = cause;
    }

    void noteCommit() {
        committed = true;
    }

    void throwIfPastAllowance() {
        boolean due = committed || received >= MIN_SAMPLE;
        committed = false;
        if (due && (double) reported / received > allowance) {
            throw new ConnectException(
                    reported + " of " + received + " records were bad, which is more than " + SinkSettings.ALLOWANCE
                            + ".",
                    last);
        }
    }
}
