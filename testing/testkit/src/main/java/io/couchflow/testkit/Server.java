// SPDX-License-Identifier: Apache-2.0
package io.couchflow.testkit;

/** A server that was started as a child process or in a container. */
interface Server {
    boolean isAlive();

    String log();

    void stop();

    /** A frozen server still accepts connections, and answers none. */
    void setFrozen(boolean frozen);

    /** Stops the server but keeps its data. */
    default void suspend() {
        stop();
    }

    /** Starts a suspended server again, and returns what stands for it from now on. */
    Server resume();

    default String logTail() {
        String log = log();
        return log.substring(Math.max(0, log.length() - 6_000));
    }
}
