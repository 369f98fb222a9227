// SPDX-License-Identifier: Apache-2.0
package io.couchflow.it;

import static org.assertj.core.api.Assertions.assertThat;

import io.couchflow.cli.Main;
import io.couchflow.cli.console.Console;
import io.couchflow.testkit.Passwords;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.List;
import java.util.Map;

/** The command, run to its end in this JVM, with an empty environment. */
record CommandRun(int exitCode, String out, String err) {
    static CommandRun of(List<String> arguments) {
        StringWriter out = new StringWriter();
        StringWriter err = new StringWriter();
        int exitCode = Main.run(
                new Console(new PrintWriter(out), new PrintWriter(err), Map.of()), arguments.toArray(String[]::new));
        Passwords.checkAbsent("What the command printed", out.toString() + err);
        return new CommandRun(exitCode, out.toString(), err.toString());
    }

    /** Returns all that it printed. */
    String endedWith(int expected) {
        assertThat(exitCode).as(out + err).isEqualTo(expected);
        return out + err;
    }
}
