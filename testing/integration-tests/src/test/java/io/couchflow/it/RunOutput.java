// SPDX-License-Identifier: Apache-2.0
package io.couchflow.it;

import static java.nio.file.StandardOpenOption.APPEND;
import static java.nio.file.StandardOpenOption.CREATE;

import com.google.common.io.MoreFiles;
import com.google.common.io.RecursiveDeleteOption;
import io.couchflow.testkit.Passwords;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** A folder with all that a run has printed and stored, until the next run. */
final class RunOutput {
    private final Path folder;

    RunOutput(Path folder) throws IOException {
        if (Files.exists(folder)) {
            MoreFiles.deleteRecursively(folder, RecursiveDeleteOption.ALLOW_INSECURE);
        }
        this.folder = Files.createDirectories(folder);
    }

    void append(String file, String text) {
        try {
            Files.writeString(folder.resolve(file), text, CREATE, APPEND);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    void checkForSecrets() throws IOException {
        for (Path file : MoreFiles.listFiles(folder)) {
            Passwords.checkAbsent(file.toString(), Files.readString(file));
        }
    }
}
