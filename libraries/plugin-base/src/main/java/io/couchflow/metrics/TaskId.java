// SPDX-License-Identifier: Apache-2.0
package io.couchflow.metrics;

import static java.util.Objects.requireNonNullElse;

import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.slf4j.MDC;

/** Connect tells a transform nothing of its task, and a sink task not its number, but both are in the log's context. */
public record TaskId(String connector, String task) {
    private static final Pattern LOG_CONTEXT = Pattern.compile("\\[(.*)\\|task-(\\d+)] ", Pattern.DOTALL);

    /** Call it on the task's thread. */
    public static TaskId current() {
        return parse(requireNonNullElse(MDC.get("connector.context"), ""));
    }

    static TaskId parse(String logContext) {
        Matcher parts = LOG_CONTEXT.matcher(logContext);
        return parts.matches() ? new TaskId(parts.group(1), parts.group(2)) : new TaskId("unknown", "0");
    }
}
