// SPDX-License-Identifier: Apache-2.0
package io.couchflow.sql;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.channels.FileChannel;
import java.nio.channels.OverlappingFileLockException;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** A file that a run locks while it lives. On the same machine, it tells at once that the run was killed. */
public final class RunFile implements AutoCloseable {
    /** What the file says of a run. */
    public enum Sign {
        ALIVE,
        ENDED,
        NONE
    }

    /** This process never opens its own files again: closing any channel to a file drops its lock. */
    private static final Map<UUID, Sign> OWN = new ConcurrentHashMap<>();

    private final UUID run;
    private @Nullable FileChannel file;

    public RunFile(UUID run) {
        this.run = run;
        OWN.put(run, Sign.ALIVE);
        try {
            file = FileChannel.open(path(run), StandardOpenOption.CREATE_NEW, StandardOpenOption.WRITE);
            file.lock();
        } catch (IOException noLocksHere) {
            delete(run);
        }
    }

    public static Sign of(UUID run) {
        Sign own = OWN.get(run);
        if (own != null) {
            return own;
        }
        try (FileChannel file = FileChannel.open(path(run), StandardOpenOption.READ)) {
            return file.tryLock(0, Long.MAX_VALUE, true) == null ? Sign.ALIVE : Sign.ENDED;
        } catch (IOException | OverlappingFileLockException elsewhere) {
            return Sign.NONE;
        }
    }

    /** For a run that the target no longer knows. */
    public static void forget(UUID run) {
        OWN.remove(run);
        delete(run);
    }

    @Override
    public void close() {
        OWN.put(run, Sign.ENDED);
        delete(run);
        if (file != null) {
            try {
                file.close();
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }
    }

    private static void delete(UUID run) {
        // One that stays is empty and unlocked, which is the truth.
        boolean unused = path(run).toFile().delete();
    }

    private static Path path(UUID run) {
        return Path.of(System.getProperty("java.io.tmpdir"), "couchflow-" + run + ".lock");
    }
}
