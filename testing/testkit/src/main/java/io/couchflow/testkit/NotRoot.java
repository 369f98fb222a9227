// SPDX-License-Identifier: Apache-2.0
package io.couchflow.testkit;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** Runs the servers that refuse root as the user nobody. For any other user it changes nothing. */
final class NotRoot {
    private static final boolean ROOT = System.getProperty("user.name", "").equals("root");
    private static final int NOBODY = 65534;

    private NotRoot() {}

    static Cache cache() {
        return ROOT ? Cache.readableByAll() : Cache.ofUser();
    }

    static ProcessBuilder command(Path program, String... arguments) {
        List<String> words = new ArrayList<>();
        if (ROOT) {
            words.add(Programs.require("setpriv", "Install util-linux, or run the tests as a user other than root."));
            words.addAll(List.of("--reuid=" + NOBODY, "--regid=" + NOBODY, "--clear-groups"));
        }
        words.add(program.toString());
        words.addAll(List.of(arguments));
        return new ProcessBuilder(words);
    }

    /** Gives the server's user what the sandbox holds by now. */
    static void handOver(ServerFolder sandbox) {
        if (!ROOT) {
            return;
        }
        try (Stream<Path> tree = Files.walk(sandbox.folder())) {
            for (Path path : tree.toList()) {
                Files.setAttribute(path, "unix:uid", NOBODY);
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
