// SPDX-License-Identifier: Apache-2.0
package io.couchflow.testkit;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.Objects;
import java.util.Properties;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A temporary folder and the one server that runs in it. Both go on close, or when the JVM exits. */
final class ServerFolder implements AutoCloseable {
    private static final Set<ServerFolder> OPEN = ConcurrentHashMap.newKeySet();

    /** Other threads run on while the JVM exits, and a server that they then started would outlive it. */
    private static volatile boolean exiting;

    static {
        Runtime.getRuntime().addShutdownHook(new Thread(ServerFolder::closeAll, "testkit-cleanup"));
    }

    private final String name;
    private final Path folder;
    private volatile @Nullable Server server;

    private ServerFolder(String name) throws IOException {
        this.name = name;
        this.folder = Files.createTempDirectory("couchflow-" + name + "-").toRealPath();
    }

    /** Builds something in a new sandbox, and closes the sandbox if that fails. */
    static <T> T open(String name, Function<ServerFolder, T> build) {
        ServerFolder sandbox;
        try {
            sandbox = new ServerFolder(name);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        OPEN.add(sandbox);
        try {
            return build.apply(sandbox);
        } catch (RuntimeException e) {
            sandbox.close();
            throw e;
        }
    }

    /** Runs a command to its end in a sandbox of its own, and returns its output. */
    static String run(String name, Function<ServerFolder, ProcessBuilder> command) {
        try (ServerFolder sandbox = open(name, Function.identity())) {
            sandbox.run(command.apply(sandbox));
            return sandbox.server().log();
        }
    }

    private static void closeAll() {
        exiting = true;
        OPEN.forEach(ServerFolder::close);
    }

    Path folder() {
        return folder;
    }

    Path write(String file, String text) {
        try {
            return Files.writeString(folder.resolve(file), text);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    Path write(String file, Map<String, String> settings) {
        Properties properties = new Properties();
        properties.putAll(settings);
        try (var out = Files.newOutputStream(folder.resolve(file))) {
            properties.store(out, null);
            return folder.resolve(file);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Runs a command to its end. */
    void run(ProcessBuilder command) {
        ChildProcess process = replace(() -> spawn(command, Duration.ZERO));
        if (!process.succeedsWithin(Duration.ofMinutes(20))) {
            throw failure(command.command().get(0) + " failed");
        }
    }

    void start(ProcessBuilder command, Duration grace) {
        start(() -> spawn(command, grace));
    }

    void start(Supplier<Server> launch) {
        replace(launch);
    }

    void awaitStart(BooleanSupplier ready) {
        await("it to start", ready::getAsBoolean, Boolean::booleanValue);
    }

    /** Polls for a wanted value for as long as the server lives. */
    <T> T await(String event, Supplier<T> probe, Predicate<T> wanted) {
        long deadline = System.nanoTime() + Duration.ofMinutes(2).toNanos();
        while (true) {
            T value = probe.get();
            if (wanted.test(value)) {
                return value;
            }
            if (!server().isAlive()) {
                throw failure("Exited during the wait for " + event);
            }
            if (System.nanoTime() - deadline > 0) {
                throw failure("Timed out waiting for " + event);
            }
            try {
                Thread.sleep(50);
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
                throw new IllegalStateException("Interrupted while waiting for " + event, e);
            }
        }
    }

    Server server() {
        return Objects.requireNonNull(server, "Nothing has been started");
    }

    /** Stops the server, runs {@code whileStopped}, and starts it again with the same port and data. */
    void restart(Runnable whileStopped, BooleanSupplier ready) {
        server().suspend();
        try {
            whileStopped.run();
        } finally {
            synchronized (this) {
                requireOpen();
                server = server().resume();
            }
            awaitStart(ready);
        }
    }

    synchronized void stop() {
        if (server != null) {
            server.stop();
        }
    }

    @Override
    public synchronized void close() {
        stop();
        Folders.delete(folder);
        OPEN.remove(this);
    }

    private synchronized <S extends Server> S replace(Supplier<S> launch) {
        requireOpen();
        stop();
        S started = launch.get();
        server = started;
        return started;
    }

    private void requireOpen() {
        if (exiting || !OPEN.contains(this)) {
            throw new IllegalStateException(name + " is closed");
        }
    }

    private ChildProcess spawn(ProcessBuilder command, Duration grace) {
        return new ChildProcess(command.directory(folder.toFile()), folder.resolve("output.log"), grace);
    }

    private IllegalStateException failure(String problem) {
        return new IllegalStateException(name + ": " + problem + ". The log ends:\n" + server().logTail());
    }
}
