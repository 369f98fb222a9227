// SPDX-License-Identifier: Apache-2.0
package io.couchflow.cli;

import com.google.common.base.Preconditions;
import com.google.common.base.Throwables;
import io.couchflow.cli.console.Console;
import java.io.PrintWriter;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;

/** Prints a failure that nothing expected. A library's message is left out, since it may quote a secret. */
final class BugReport {
    private static final Set<String> ASSERTION_CLASSES = Set.of(Objects.class.getName(), Preconditions.class.getName());

    private BugReport() {}

    static void print(Throwable bug, PrintWriter err) {
        err.println(
                bug instanceof OutOfMemoryError
                        ? "couchflow: Java ran out of memory. Give it more, as in COUCHFLOW_JAVA_OPTS=-Xmx2g."
                        : "couchflow: This is a bug in Couchflow. Please report it, with the lines below.");
        for (Throwable cause : Throwables.getCausalChain(bug)) {
            err.println(Console.printable(
                    hasSafeMessage(cause) ? cause.toString() : cause.getClass().getName()));
            Stream.of(cause.getStackTrace()).forEach(frame -> err.println("\tat " + frame));
        }
    }

    /** Whether Couchflow or the JVM wrote it. A wrapper's message may repeat its cause's. */
    private static boolean hasSafeMessage(Throwable failure) {
        boolean thrownHere = Stream.of(failure.getStackTrace())
                .map(StackTraceElement::getClassName)
                .dropWhile(ASSERTION_CLASSES::contains)
                .limit(1)
                .anyMatch(name -> name.startsWith("io.couchflow."));
        return failure instanceof Error || (thrownHere && failure.getCause() == null);
    }
}
