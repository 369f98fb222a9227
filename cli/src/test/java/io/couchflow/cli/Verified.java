// SPDX-License-Identifier: Apache-2.0
package io.couchflow.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.couchflow.cli.console.ExitCode;
import io.couchflow.testkit.Database;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** What {@code couchflow verify} said. */
record Verified(Run run) {
    /** It does not wait, unless the options say so. */
    static Verified of(Database database, Object output, String... more) {
        return of(Run.arguments(database, output, Stream.of(more)));
    }

    static Verified of(List<String> arguments) {
        Stream<String> command = arguments.contains("--wait") || arguments.contains("--repair")
                ? Stream.of("verify")
                : Stream.of("verify", "--wait", "0s");
        return new Verified(Run.of(Stream.concat(command, arguments.stream()).toArray(String[]::new)));
    }

    void isClean(int documents) {
        assertThat(run.exitCode()).as(run.out() + run.err()).isZero();
        assertThat(run.out()).matches("Compared %,d documents?: no differences.\\R".formatted(documents));
    }

    /** Each is a fault and the start of an id, as in {@code stale a}. */
    void lists(String... differences) {
        assertThat(run.exitCode()).as(run.out() + run.err()).isEqualTo(ExitCode.DIFFERENT);
        assertThat(differences()).containsExactlyInAnyOrder(differences);
    }

    void repaired(String... differences) {
        assertThat(run.exitCode()).as(run.out() + run.err()).isZero();
        assertThat(differences()).containsExactlyInAnyOrder(differences);
    }

    private List<String> differences() {
        return run.out()
                .lines()
                .map(Pattern.compile("(\\w+) +\\S+ \"([^\"]{1,12}).*")::matcher)
                .filter(Matcher::matches)
                .map(line -> line.group(1) + " " + line.group(2))
                .toList();
    }
}
