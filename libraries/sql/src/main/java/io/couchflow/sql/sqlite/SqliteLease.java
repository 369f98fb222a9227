// SPDX-License-Identifier: Apache-2.0
package io.couchflow.sql.sqlite;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.hash.Hashing;
import io.couchflow.errors.TargetException;
import io.couchflow.errors.TargetException.Reason;
import io.couchflow.json.Json;
import io.couchflow.sql.Lease;
import io.couchflow.sql.SqlSession;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.channels.FileLock;
import java.nio.channels.OverlappingFileLockException;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;

/** Locks one byte per database in an empty file beside the SQLite file. Locks on that file itself would undo SQLite's own. */
final class SqliteLease implements Lease {
    /** A killed process takes a moment to let go. */
    private static final Duration WAIT = Duration.ofSeconds(3);

    /** A process has one channel to a file, since closing any would drop the locks of all. */
    private static final Map<Path, LockFile> OPEN = new HashMap<>();

    private record LockFile(FileChannel channel, List<SqliteLease> users) {}

    private final SqlSession session;
    private final Sqlite sqlite;

    private final Path path;
    private final LockFile file;
    private final Map<String, FileLock> locks = new HashMap<>();

    SqliteLease(SqlSession session, Sqlite sqlite) {
        this.session = session;
        this.sqlite = sqlite;
        synchronized (OPEN) {
            try {
                path = Path.of(sqlite.path.toRealPath() + "-lock");
                LockFile open = OPEN.get(path);
                file = open != null
                        ? open
                        : new LockFile(
                                FileChannel.open(path, StandardOpenOption.CREATE, StandardOpenOption.WRITE),
                                new ArrayList<>());
            } catch (IOException e) {
                throw cannotLock();
            }
            OPEN.put(path, file);
            file.users().add(this);
        }
    }

    @Override
    public void take(Set<String> databases) {
        for (String database : new TreeSet<>(databases)) {
            long deadline = System.nanoTime() + WAIT.toNanos();
            while (!tryLock(database)) {
                if (System.nanoTime() - deadline > 0) {
                    throw TargetException.secondRun(Json.quote(database), sqlite);
                }
                session.pause(WAIT.dividedBy(30));
            }
        }
    }

    private boolean tryLock(String database) {
        synchronized (OPEN) {
            try {
                if (!locks.containsKey(database) && file.users().contains(this)) {
                    long offset = Hashing.sha256()
                                    .hashString("couchflow " + database, UTF_8)
                                    .asLong()
                            >>> 2;
                    FileLock lock = file.channel().tryLock(offset, 1, false);
                    if (lock != null) {
                        locks.put(database, lock);
                    }
                }
                return locks.containsKey(database);
            } catch (OverlappingFileLockException heldInThisProcess) {
                return false;
            } catch (IOException e) {
                throw cannotLock();
            }
        }
    }

    @Override
    public void renew() {
        sqlite.eraser.erase(session, false);
    }

    /** SQLite deletes the log by itself only if no other program has the file open. */
    @Override
    public void release() {
        sqlite.eraser.erase(session, true);
    }

    @Override
    public void close() {
        synchronized (OPEN) {
            try {
                for (FileLock lock : locks.values()) {
                    lock.release();
                }
                locks.clear();
                if (file.users().remove(this) && file.users().isEmpty()) {
                    OPEN.remove(path);
                    file.channel().close();
                }
            } catch (IOException e) {
                throw cannotLock();
            }
        }
    }

    private TargetException cannotLock() {
        return sqlite.failure(Reason.TARGET, "the file beside it that ends in -lock cannot be made or locked");
    }
}
