// SPDX-License-Identifier: Apache-2.0
package io.couchflow.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.couchflow.feed.SourceException;
import io.couchflow.tables.Release;
import io.couchflow.tables.TableException;
import java.io.PrintWriter;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.kafka.common.config.ConfigException;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;

/** The {@code couchflow} command. */
public final class Main {
    private static final int FAILED = 1;
    private static final int USAGE = 2;

    private Main() {}

    public static void main(String[] args) {
        System.exit(run(new PrintWriter(System.out, true, UTF_8), new PrintWriter(System.err, true, UTF_8), args));
    }

    /** Returns the exit code. */
    public static int run(PrintWriter out, PrintWriter err, String... args) {
        Options options = new Options();
        CommandLine parser = new CommandLine(options).setExpandAtFiles(false);
        try {
            parser.parseArgs(args);
            if (parser.isUsageHelpRequested()) {
                parser.usage(out);
            } else if (parser.isVersionHelpRequested()) {
                out.println("couchflow " + Release.VERSION);
            } else {
                new Sync(options, out, err).run();
            }
            return 0;
        } catch (CommandLine.ParameterException e) {
            return fail(err, USAGE, withoutValues(e) + " See couchflow --help.");
        } catch (ConfigException e) {
            return fail(err, USAGE, e.getMessage());
        } catch (CommandException | SourceException | TableException e) {
            return fail(err, FAILED, e.getMessage());
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            return fail(err, FAILED, "Interrupted.");
        }
    }

    private static int fail(PrintWriter err, int code, @Nullable String message) {
        err.println("couchflow: " + Options.inFlags(String.valueOf(message)).replaceAll("\\p{Cc}", " "));
        return code;
    }

    /** The parser quotes what it does not understand, and that may be a password. */
    private static String withoutValues(CommandLine.ParameterException e) {
        if (e instanceof CommandLine.UnmatchedArgumentException unmatched) {
            Matcher option = Pattern.compile("--[a-zA-Z-]+|-[a-zA-Z]")
                    .matcher(unmatched.getUnmatched().get(0));
            return option.lookingAt()
                    ? "Unknown option " + option.group() + "."
                    : "An argument has no option in front of it.";
        }
        return String.valueOf(e.getMessage()).replaceFirst("(?s) but (found|was) .*", "") + ".";
    }
}
