// SPDX-License-Identifier: Apache-2.0
package io.couchflow.couchdb;

import java.time.Duration;

/**
 * How many pages to ask for at once. The server idles for a round trip between answers, so they grow while a backlog is
 * read quickly. They must end within {@link ChangesAnswer#LIFE}, or the server has read the rest in vain.
 */
final class AnswerSize {
    private static final int MAX_PAGES = 16;

    private int asked = 1;
    private int next = 1;
    private long askedNanos;

    /** After an answer that was short, dropped or broken, it is one. */
    int ask(long nowNanos) {
        asked = next;
        next = 1;
        askedNanos = nowNanos;
        return asked;
    }

    /** The answer had as many rows as were asked for, and all were taken. */
    void wasFull(long nowNanos) {
        Duration time = Duration.ofNanos(nowNanos - askedNanos);
        if (time.compareTo(ChangesAnswer.LIFE.dividedBy(4)) < 0) {
            next = Math.min(MAX_PAGES, asked * 2);
        } else {
            next = time.compareTo(ChangesAnswer.LIFE.dividedBy(2)) < 0 ? asked : Math.max(1, asked / 2);
        }
    }
}
