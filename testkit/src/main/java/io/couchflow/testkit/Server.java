// SPDX-License-Identifier: Apache-2.0
package io.couchflow.testkit;

/** A server that was started as a child process or in a container. */
interface Server {
    boolean isAlive();

    String log();

    void stop();

    default String logTail() {
        String log = log();
        return log.substring(Math.max(0, log.length() - 6_000));
    }
}
