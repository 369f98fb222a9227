// SPDX-License-Identifier: Apache-2.0
package io.couchflow.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import java.io.PrintWriter;
import java.io.StringWriter;
import org.junit.jupiter.api.Test;

class BugReportTest {
    @Test
    void showsCouchflowsOwnMessageButNotALibrarys() {
        Throwable library = catchThrowable(() -> Integer.parseInt("hunter2"));

        assertThat(report(new IllegalStateException("The page is empty.")))
                .startsWith("couchflow: This is a bug")
                .contains("IllegalStateException: The page is empty.", "\tat io.couchflow.cli.BugReportTest");
        assertThat(report(new IllegalStateException(library)))
                .contains("NumberFormatException")
                .doesNotContain("hunter2");
    }

    private static String report(Throwable bug) {
        StringWriter text = new StringWriter();
        BugReport.print(bug, new PrintWriter(text, true));
        return text.toString();
    }
}
