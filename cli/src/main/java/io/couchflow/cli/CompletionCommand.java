// SPDX-License-Identifier: Apache-2.0
package io.couchflow.cli;

import io.couchflow.cli.console.Console;
import io.couchflow.cli.console.ExitCode;
import java.util.concurrent.Callable;
import picocli.AutoComplete;
import picocli.CommandLine.Command;

/** {@code couchflow completion}. */
@Command(
        mixinStandardHelpOptions = true,
        description = "Prints a completion script for Bash and Zsh.",
        footer = {"", "Example:", "  source <(couchflow completion)"})
final class CompletionCommand implements Callable<Integer> {
    private final Console console;

    CompletionCommand(Console console) {
        this.console = console;
    }

    @Override
    public Integer call() {
        console.out().println(AutoComplete.bash("couchflow", Main.parser(console, any -> true)));
        return ExitCode.OK;
    }
}
