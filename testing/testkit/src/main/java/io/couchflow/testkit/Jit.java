// SPDX-License-Identifier: Apache-2.0
package io.couchflow.testkit;

/** How hard the servers' JVMs compile. In a test's short life the optimising compiler costs more than it saves. */
public final class Jit {
    private static volatile int level = 1;

    private Jit() {}

    /** For the servers that start from now on. */
    public static void asInProduction() {
        level = 4;
    }

    static String option() {
        return "-XX:TieredStopAtLevel=" + level;
    }
}
